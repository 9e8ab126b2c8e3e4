# METADATA
# title: A selector's maximum must not be below its minimum
# description: |
#   For counters and lists a maximum of 0 means no limit. For `players` it does not.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserverallocation/
# custom:
#   severity: error
#   fix: Correct the bounds.
#   assumes: [agones.version]
package fleetvet.rules.allocation.selector_bounds

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains below_minimum(selector, low, high) if {
	some type in ["CounterSelector", "ListSelector"]
	some selector in views.nodes[type]
	some low, high in {"minCount": "maxCount", "minAvailable": "maxAvailable"}
	selector.value[high] > 0
}

findings contains below_minimum(players, "minAvailable", "maxAvailable") if {
	some players in filtered_players
	object.get(players.value, "maxAvailable", 0) >= 0
}

findings contains outcome.refused(paths.below(players, [field]), fault) if {
	some players in filtered_players
	some field, bound in players.value
	bound < 0
	fault := sprintf("%s %s must be at least 0", [field, text.show(bound)])
}

filtered_players := views.nodes.PlayerSelector if settings.gates.PlayerAllocationFilter

below_minimum(selector, low, high) := outcome.refused(paths.below(selector, [high]), fault) if {
	maximum := object.get(selector.value, high, 0)
	bigint.cmp(maximum, selector.value[low]) < 0
	fault := sprintf("%s %s is below %s %s", [high, text.show(maximum), low, text.show(selector.value[low])])
}
