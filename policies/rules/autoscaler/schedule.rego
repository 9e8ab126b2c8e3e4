# METADATA
# title: A schedule needs an end in the future and a readable duration
# description: |
#   `between.end` may be before neither the present nor `between.start`, so a file that applied last
#   month can be refused today. `duration` is in Go's notation, whose largest unit is the hour.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Correct the time or the duration, or remove a schedule that has ended.
package fleetvet.rules.autoscaler.schedule

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains autoscalers.finding(schedule, ["between", "end"], fault) if {
	some schedule in autoscalers.schedules
	end := schedule.value.between.end
	fault := sprintf("end %s is %s", [text.show(end), too_early(instant(end), schedule.value.between)])
}

findings contains autoscalers.finding(schedule, ["between", "start"], fault) if {
	some schedule in autoscalers.schedules
	schedule.value.between.start == "0001-01-01T00:00:00Z"
	fault := "start is Go's zero time, which counts as missing"
}

findings contains autoscalers.finding(schedule, ["activePeriod", "duration"], fault) if {
	some schedule in autoscalers.schedules
	duration := schedule.value.activePeriod.duration
	duration != ""
	not is_duration(duration)
	fault := sprintf("duration %s is not a length of time such as 90m, 1h30m or 48h", [text.show(duration)])
}

# It is normal for a schedule in a cluster to have ended.
too_early(end, window) := "in the past" if {
	not views.live
	end < [0, time.now_ns()]
} else := sprintf("before the start, %s", [text.show(window.start)]) if {
	end < instant(window.start)
}

# A value that sorts as the time does. OPA counts nanoseconds in an int64, which ends in 2262.
instant(timestamp) := sortable(timestamp) if k8s.is_format("timestamp", timestamp)

sortable(timestamp) := [-1, timestamp] if {
	timestamp < "1700"
} else := [1, timestamp] if {
	timestamp > "2260"
} else := [0, time.parse_rfc3339_ns(timestamp)]

is_duration(duration) if {
	regex.match(`^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`, duration)

	# This is the largest duration that Go can represent.
	every match in regex.find_all_string_submatch_n(`(?:^|[^0-9.])0*([1-9][0-9]{0,17})[0-9.]*h`, duration, -1) {
		to_number(match[1]) <= 2562047
	}
}
