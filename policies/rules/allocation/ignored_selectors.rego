# METADATA
# title: A selector should take effect
# description: |
#   `required` and `preferred` are ignored beside `selectors`, and `players` is ignored unless the gate
#   PlayerAllocationFilter is on, and always from Agones 1.59. The allocation then takes servers that you
#   meant to exclude.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserverallocation/
# custom:
#   severity: warning
#   fix: Move it into selectors, or remove it.
#   partial: true
package fleetvet.rules.allocation.ignored_selectors

import data.fleetvet.lib.agones.allocations
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(paths.below(spec, [field]), fault, "ignored"), {"key": true}) if {
	allocations.has_selectors
	some spec in views.nodes.AllocationSpec
	some field in ["required", "preferred"]
	count(spec.value[field]) > 0
	fault := sprintf("%s is given beside selectors", [field])
}

findings contains object.union(outcome.finding(players.path, fault, "ignored"), {"key": true, "fix": fix}) if {
	not settings.gates.PlayerAllocationFilter
	not versions.lacks_players_selector
	some players in views.nodes.PlayerSelector
	count(players.value) > 0
	fault := settings.needs_gate("players", "PlayerAllocationFilter")
	fix := "Select on a list or, if the cluster has the gate on, say so under agones.featureGates in .fleetvet.yaml."
}

findings contains object.union(outcome.finding(players.path, fault, "ignored"), {"key": true, "fix": fix}) if {
	versions.lacks_players_selector
	some players in views.nodes.PlayerSelector
	count(players.value) > 0
	fault := "players was removed in Agones 1.59"
	fix := "Select on a list."
}
