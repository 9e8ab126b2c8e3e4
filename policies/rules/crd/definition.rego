# METADATA
# title: A CustomResourceDefinition must be valid
# description: |
#   The API server's own validation of a new CRD: its names and versions, a structural schema, defaults that fit it,
#   and CEL rules that compile and stay within the cost budget.
# custom:
#   severity: error
#   basis: schema
#   fix: Change the CRD, or the source that it is generated from.
package fleetvet.rules.crd.definition

import data.fleetvet.lib.crd.faults
import data.fleetvet.lib.outcome

findings contains outcome.refused(fault.path, sprintf("%s %s", [faults.name(fault), fault.detail])) if {
	some fault in input.source.schema.definition
}
