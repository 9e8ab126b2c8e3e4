# METADATA
# title: The CEL of an admission policy or a webhook must compile
# description: |
#   The API server compiles each variable, match condition, validation, message, audit annotation and mutation.
#   It takes only the functions that the release before it has too, so that it can be rolled back.
# custom:
#   severity: error
#   fix: Correct the expression. The numbers in the message are its line and column.
package fleetvet.rules.admission.expressions

import data.fleetvet.lib.outcome

findings contains outcome.refused(fault.path, fault.detail) if some fault in input.source.refusals.cel
