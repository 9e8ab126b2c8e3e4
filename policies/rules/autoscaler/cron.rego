# METADATA
# title: startCron must be a standard cron expression
# description: |
#   It has five fields, with weekdays from 0 to 6, or is a descriptor such as `@daily`. The zone belongs
#   in `timezone`.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Write minute, hour, day of month, month and weekday.
#   partial: true
package fleetvet.rules.autoscaler.cron

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.text

findings contains autoscalers.finding(schedule, ["activePeriod", "startCron"], fault) if {
	some schedule in autoscalers.schedules
	expression := schedule.value.activePeriod.startCron
	expression != ""
	reason := syntax.cron_error(expression)
	reason != ""
	fault := sprintf("startCron %s cannot be read: %s", [text.show(expression), text.shorten(reason)])
}
