# METADATA
# title: timezone must be an IANA name
# description: |
#   An offset such as `UTC+2` and most abbreviations, such as `PST`, are not names in the time zone
#   database.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Use a name such as Europe/Paris or UTC.
#   partial: true
package fleetvet.rules.autoscaler.time_zone

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.text

findings contains autoscalers.finding(schedule, ["activePeriod", "timezone"], fault) if {
	some schedule in autoscalers.schedules
	zone := schedule.value.activePeriod.timezone
	zone != ""
	not syntax.is_time_zone(zone)
	fault := sprintf("timezone %s is not in the IANA database", [text.show(zone)])
}
