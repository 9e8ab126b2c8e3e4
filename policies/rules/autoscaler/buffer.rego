# METADATA
# title: A buffer must fit between its bounds
# description: |
#   In Buffer, Counter and List policies the minimum may not exceed the maximum. An integer `bufferSize`
#   is from 1 to the maximum, and the minimum is 0 or at least that size. A percentage is from 1% to 99%
#   and needs a minimum of at least 1.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Change bufferSize or the bounds.
package fleetvet.rules.autoscaler.buffer

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.text

findings contains autoscalers.finding(buffer.block, ["bufferSize"], fault) if {
	some buffer in autoscalers.buffers
	buffer.block.checked
	fault := size_fault(object.get(buffer.block.value, "bufferSize", null))
}

findings contains autoscalers.finding(buffer.block, [field], fault) if {
	some buffer in autoscalers.buffers
	buffer.block.checked

	# The schema refuses other bounds.
	low := object.get(buffer.block.value, buffer.min, 0)
	low >= 0
	high := buffer.block.value[buffer.max]
	high >= 1
	[field, fault] := bounds_fault(buffer, low, high, object.get(buffer.block.value, "bufferSize", 0))
}

findings contains autoscalers.failing(buffer.block, ["bufferSize"], fault) if {
	some buffer in autoscalers.buffers
	buffer.block.checked == false
	size := buffer.block.value.bufferSize
	is_string(size)
	not autoscalers.is_numeric(size)
	fault := sprintf("bufferSize %s is not a whole number or percentage", [text.show(size)])
}

size_fault(size) := "bufferSize is required" if {
	size == null
} else := sprintf("bufferSize %s must be at least 1", [text.show(size)]) if {
	is_number(size)
	size < 1
} else := sprintf("bufferSize %s must be an unquoted integer, or from 1%% to 99%%", [text.show(size)]) if {
	is_string(size)
	not autoscalers.is_percentage(size)
}

bounds_fault(names, low, high, size) := [names.min, compared(names.min, low, "above", names.max, high)] if {
	bigint.cmp(low, high) > 0
} else := [names.min, sprintf("%s must be at least 1 when bufferSize is a percentage", [names.min])] if {
	is_string(size)
	autoscalers.is_percentage(size)
	low == 0
} else := [names.max, compared(names.max, high, "below", "bufferSize", size)] if {
	is_number(size)
	high < size
} else := [names.min, compared(names.min, low, "neither 0 nor at least", "bufferSize", size)] if {
	is_number(size)
	low != 0
	low < size
}

compared(name, value, relation, other, limit) := sprintf(
	"%s %s is %s %s %s",
	[name, text.show(value), relation, other, text.show(limit)],
)
