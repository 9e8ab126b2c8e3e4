# METADATA
# title: A policy's type must be switched on
# description: |
#   Wasm needs the gate WasmAutoscaler, which is off by default. Counter and List need CountsAndLists,
#   and Schedule and Chain need ScheduledAutoscaler; both are on by default, the latter from Agones 1.51.
# related_resources:
#   - https://agones.dev/site/docs/guides/feature-stages/
# custom:
#   severity: error
#   fix: Use another type or, if the cluster has the gate on, say so under agones.featureGates in .fleetvet.yaml.
#   partial: true
#   assumes: [agones.featureGates]
package fleetvet.rules.autoscaler.feature_gates

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.settings
import data.fleetvet.lib.views

findings contains object.union(autoscalers.finding(policy, [name], fault), {"key": true}) if {
	some policy in autoscalers.policies
	gate := gates[policy.value.type]
	not settings.gates[gate]
	name := lower(policy.value.type)
	policy.value[name]
	not is_implied(policy)
	fault := settings.needs_gate(sprintf("type %s", [policy.value.type]), gate)
}

gates := {
	"Chain": "ScheduledAutoscaler",
	"Counter": "CountsAndLists",
	"List": "CountsAndLists",
	"Schedule": "ScheduledAutoscaler",
	"Wasm": "WasmAutoscaler",
}

# The chain has a finding for the same gate.
is_implied(policy) if {
	policy.value.type == "Schedule"
	"chain" in policy.path
}

# A cluster that has admitted the policy has the gate on.
is_implied(policy) if {
	views.live
	policy.checked
}
