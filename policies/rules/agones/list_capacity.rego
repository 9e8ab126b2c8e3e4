# METADATA
# title: A list's values should not exceed its capacity
# description: |
#   Agones does not compare the two, so the GameServer starts over its limit.
# related_resources:
#   - https://agones.dev/site/docs/guides/counters-and-lists/
# custom:
#   severity: warning
#   fix: Raise the capacity or remove values.
#   partial: true
package fleetvet.rules.agones.list_capacity

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(list, ["values"]), fault, "admitted, but the list starts overfull") if {
	some list in views.nodes.List
	size := count(list.value.values)
	size > list.value.capacity
	list.value.capacity >= 0
	fault := sprintf("the list has %s and a capacity of %s", [text.counted(size, "value"), text.show(list.value.capacity)])
}
