# METADATA
# title: An autoscaler's counter or list should be in its Fleet, with room to spare
# description: |
#   A Counter or List policy, also inside a schedule or a chain, works from the entry of that key in the
#   Fleet's template. More replicas help only if its capacity is above what it starts with.
# custom:
#   severity: warning
#   fix: Correct the key, or declare it in the Fleet's template with spare capacity.
package fleetvet.rules.across.autoscaler_key

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in summaries.sought_by_autoscaler

facts contains summaries.autoscaler

facts contains summaries.fleet

findings contains outcome.across(autoscaler, use.path, fault, consequence) if {
	some autoscaler in neighbours.autoscalers
	some use in autoscaler.detail.keys
	fleet := neighbours.scaled_by[autoscaler.object]
	servers := neighbours.servers_of(fleet)
	[problem, consequence] := validate(use.key, servers[use.type])
	fault := sprintf("%s %s of Fleet %s %s", [lower(use.type), text.show(use.key), text.show(fleet.name), problem])
}

validate(key, declared) := [problem, "admitted, then each sync fails"] if {
	not declared[key]
	problem := concat("", ["is not declared", neighbours.hint(key, object.keys(declared))])
} else := ["has no spare capacity", "admitted, then scaling up fails"] if {
	bigint.cmp(initial(declared[key]), object.get(declared[key], "capacity", 1000)) >= 0
}

initial(entry) := count(entry.values) if {
	entry.values
} else := object.get(entry, "count", 0)
