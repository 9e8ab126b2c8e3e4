# METADATA
# title: A sync interval of 0 is not kept
# description: |
#   Agones reads `seconds: 0` as "use the default".
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: warning
#   fix: Use at least 1 second, or remove the field.
#   partial: true
package fleetvet.rules.autoscaler.overwritten

import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

findings contains outcome.finding(problem.path, "seconds 0 gives way to the default", "stored as 30") if {
	some problem in views.problems.range
	problem["in"] == "FixedInterval"
	problem.zero
}
