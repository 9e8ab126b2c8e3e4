# METADATA
# title: A subchart's condition must be a boolean
# description: |
#   Helm passes over a `condition` whose value is text, so `"false"` in quotes leaves the subchart switched on.
# custom:
#   severity: error
#   fix: Write false without quotes, or set it with --set and not --set-string.
package fleetvet.rules.helm.ignored_condition

import data.fleetvet.lib.outcome

findings contains outcome.finding(failure.path, failure.reason, "the subchart is installed") if {
	failure := input.source.failure
	failure.of == "condition"
}
