# METADATA
# title: A policy needs the block that its type selects
# description: |
#   `type: Buffer` reads `buffer`, and so on; other blocks are ignored. The webhook does not look inside
#   a schedule and takes an empty chain, and the controller panics on either.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Add the block, or correct the type.
package fleetvet.rules.autoscaler.policy_block

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(policy, [name]), fault, consequence(policy)) if {
	some policy in autoscalers.policies
	policy.value.type in types(policy)
	name := lower(policy.value.type)
	not policy.value[name]
	fault := sprintf("type %s needs a %s block", [policy.value.type, name])
}

findings contains outcome.finding(paths.below(policy, ["chain"]), "the chain has no entries", panics) if {
	some policy in views.nodes.AutoscalerPolicy
	policy.value.type == "Chain"
	object.get(policy.value, "chain", []) == []
}

types(policy) := {"Buffer", "Webhook", "Counter", "List", "Wasm", "Schedule"} if {
	policy.checked
} else := {"Buffer", "Webhook", "Counter", "List", "Wasm"}

consequence(policy) := "refused on apply" if {
	policy.checked
} else := autoscalers.sync_fails(policy) if {
	policy.value.type in {"Webhook", "Wasm"}
} else := concat(" ", [panics, "once the schedule is active"])

panics := "admitted, then Agones' controller panics"
