# METADATA
# title: A chain's entries must have different ids
# description: |
#   A missing `id` counts as empty, so only one entry can go without.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Give each entry an id of its own.
package fleetvet.rules.autoscaler.chain_ids

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(entry, ["id"]), fault(id)) if {
	views.resource.spec.policy.type == "Chain"
	some index, entry in views.nodes.ChainEntry
	id := object.get(entry.value, "id", "")
	firsts[id] < index
}

ids := [object.get(entry.value, "id", "") | some entry in views.nodes.ChainEntry]

firsts := {id: min(indexes) |
	some id in {written | some written in ids}
	indexes := [index | some index, other in ids; other == id]
}

fault(id) := "a second chain entry has no id" if {
	id == ""
} else := sprintf("id %s is given twice", [text.show(id)])
