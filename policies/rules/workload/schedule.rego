# METADATA
# title: A CronJob's schedule must be readable
# description: |
#   The schedule has five fields, or is a descriptor such as `@daily`. Its time zone goes in `timeZone`, as
#   an IANA name.
# custom:
#   severity: error
#   fix: Correct the schedule or the time zone.
#   partial: true
package fleetvet.rules.workload.schedule

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(spec, ["schedule"]), fault) if {
	# An existing CronJob may keep a time zone that it named before Kubernetes forbade that.
	not views.live
	some spec in views.nodes.CronJobSpec

	reason := syntax.cron_error(spec.value.schedule)
	reason != ""
	fault := sprintf("schedule %s is not valid: %s", [text.show(spec.value.schedule), reason])
}

findings contains outcome.refused(paths.below(spec, ["timeZone"]), fault) if {
	some spec in views.nodes.CronJobSpec
	zone := spec.value.timeZone
	not syntax.is_time_zone(zone)
	fault := sprintf("timeZone %s is not an IANA name such as Europe/Paris", [text.show(zone)])
}
