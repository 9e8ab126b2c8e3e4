# METADATA
# title: A counter's count must not exceed its capacity
# description: |
#   Agones does not compare the two, so the GameServer starts over its limit. The capacity is 1000
#   unless it is given.
# custom:
#   severity: warning
#   fix: Raise the capacity or lower the count.
package fleetvet.rules.numbers.count_above_capacity

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(path, fault, "admitted, but the counter starts overfull") if {
	some counter in views.nodes.Counter
	initial := counter.value.count
	initial > 0
	capacity := object.get(counter.value, "capacity", 1000)
	bigint.cmp(initial, capacity) > 0
	capacity >= 0
	path := paths.below(counter, ["count"])
	fault := sprintf("count %s is above the capacity of %s", [text.show(initial), text.show(capacity)])
}
