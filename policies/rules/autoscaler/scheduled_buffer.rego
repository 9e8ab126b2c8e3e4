# METADATA
# title: A buffer inside a schedule should make sense
# description: |
#   The webhook does not check the policy inside a schedule, so the controller works with values that
#   would be refused anywhere else.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: warning
#   fix: Change bufferSize or the bounds.
package fleetvet.rules.autoscaler.scheduled_buffer

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains outcome.finding(paths.below(buffer.block, [buffer.min]), fault, consequence) if {
	some buffer in autoscalers.buffers
	buffer.block.checked == false
	low := buffer.block.value[buffer.min]
	high := buffer.block.value[buffer.max]
	high >= 1
	bigint.cmp(low, high) > 0
	fault := sprintf("%s %s is above %s %s", [buffer.min, text.show(low), buffer.max, text.show(high)])
	consequence := "admitted, but the two cannot both hold"
}

findings contains outcome.finding(paths.below(buffer.block, ["bufferSize"]), fault, consequence) if {
	some buffer in autoscalers.buffers
	buffer.block.checked == false
	size := buffer.block.value.bufferSize
	consequence := misreading(size)
	fault := sprintf("bufferSize %s is neither a count nor from 0%% to 99%%", [text.show(size)])
}

misreading(size) := "admitted, but the Fleet keeps no buffer" if {
	is_number(size)
	size < 0
} else := sprintf("admitted, and read as %s%%", [size]) if {
	is_string(size)
	regex.match(`^[0-9]{1,2}$`, size)
} else := "admitted, but no Fleet can have that share spare" if {
	is_string(size)
	autoscalers.is_numeric(size)
	not regex.match(`^\+?0*[0-9]{1,2}$`, replace(size, "%", ""))
}
