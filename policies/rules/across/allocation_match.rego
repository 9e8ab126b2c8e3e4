# METADATA
# title: An allocation should match some GameServer
# description: |
#   An allocation sees the labels of GameServers in its own namespace: a Fleet's
#   `spec.template.metadata.labels` and `agones.dev/fleet`, not the labels of the Fleet or of its Pods.
#   The rule reports an allocation only if none of the selectors can match the Fleets given, and ignores labels
#   that the SDK, an overflow or another allocation may add.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserverallocation/
# custom:
#   severity: warning
#   fix: Correct the selector, or add the label under the Fleet's spec.template.metadata.
package fleetvet.rules.across.allocation_match

import data.fleetvet.lib.across.matching
import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

seeks contains target if some target in summaries.sought_by_allocation

facts contains summaries.allocation

facts contains summaries.owner

findings contains outcome.across(allocation, paths.below(selector, steps), fault, consequence) if {
	some allocation in matching.local_allocations
	every alternative in allocation.detail.selectors {
		obstacle(allocation, alternative.value)
	}
	some selector in allocation.detail.selectors
	[steps, fault] := obstacle(allocation, selector.value)
	consequence := "the allocation finds no server"
}

# [steps, fault] for what keeps a selector from matching anything.
obstacle(allocation, selector) := [["matchLabels", "agones.dev/fleet"], fault] if {
	name := selector.matchLabels["agones.dev/fleet"]
	not neighbours.has_fleet(allocation, name)
	matching.size_of(allocation, ["agones.dev/fleet", name]) == 0
	fault := sprintf("Fleet %s %s", [text.show(name), neighbours.missing_fleet(allocation, name)])
} else := [["matchLabels", key], fault] if {
	matching.candidates(allocation, selector) == []
	[_, [key, value]] := matching.rarest_label(allocation, selector)
	fault := sprintf("no GameServer has the label %s with the value %s", [text.show(key), text.show(value)])
} else := first_obstacle(selector, owners[0]) if {
	owners := matching.candidates(allocation, selector)
	every owner in owners {
		first_obstacle(selector, owner)
	}
}

first_obstacle(selector, owner) := [part.steps, fault] if {
	part := [unmet |
		some unmet in matching.unmet(selector, matching.labels_of(owner))
		matching.is_fixed(unmet.key, selector)
	][0]
	fault := sprintf("the GameServers of %s do not meet the condition on the label %s", [
		title(owner),
		text.show(part.key),
	])
} else := [[steps, fault] |
	# An allocation may have raised the capacity of an Allocated server.
	not selector.gameServerState == "Allocated"
	some field, type in {"counters": "Counter", "lists": "List"}
	some key, bounds in selector[field]
	capacity := object.get(owner.servers[type][key], "capacity", 1000)
	bigint.cmp(bounds.minAvailable, capacity) > 0
	steps := [field, key, "minAvailable"]
	fault := sprintf("minAvailable %s is above the capacity of %s in %s", [
		text.show(bounds.minAvailable),
		text.show(capacity),
		title(owner),
	])
][0]

title(owner) := sprintf("%s %s", [owner.kind, text.show(owner.name)])
