# METADATA
# title: Counters, lists and priorities must be switched on
# description: |
#   An allocation may use them, in its selectors or as actions, only with the gate CountsAndLists, which
#   is on by default.
# related_resources:
#   - https://agones.dev/site/docs/guides/feature-stages/
# custom:
#   severity: error
#   fix: Remove the field or, if the cluster has the gate on, say so under agones.featureGates in .fleetvet.yaml.
#   partial: true
package fleetvet.rules.allocation.feature_gates

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(node, [field]), settings.needs_gate(field, "CountsAndLists")) if {
	settings.configured_gates.CountsAndLists == false
	some type in ["AllocationSpec", "GameServerSelector"]
	some node in views.nodes[type]
	some field in ["counters", "lists", "priorities"]
	node.value[field]
}
