# METADATA
# title: An active period should last some time
# description: |
#   Agones takes a `duration` that is negative or zero, and the period is then over before it starts.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: warning
#   fix: Use a positive duration, or leave it out for no end.
#   partial: true
package fleetvet.rules.autoscaler.never_active

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains outcome.finding(path, fault, "admitted, but the period is over as it starts") if {
	some schedule in autoscalers.schedules
	duration := schedule.value.activePeriod.duration
	regex.match(`^(-([0-9.]+[nuµμm]?[smh])+|0[smh]?)$`, duration)
	path := paths.below(schedule, ["activePeriod", "duration"])
	fault := sprintf("duration %s is not positive", [text.show(duration)])
}
