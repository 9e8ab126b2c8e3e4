# METADATA
# title: A Counter or List policy should have a key
# description: |
#   The CRD asks for `key`, but Agones fills in an empty one first, so the autoscaler is admitted
#   without it.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: warning
#   fix: Name one of the Fleet's counters or lists.
package fleetvet.rules.autoscaler.missing_key

import data.fleetvet.lib.agones.autoscalers

findings contains autoscalers.failing(block, ["key"], sprintf("the %s policy has no key", [policy.value.type])) if {
	some policy in autoscalers.policies
	policy.value.type in {"Counter", "List"}
	block := autoscalers.block(policy, lower(policy.value.type))
	object.get(block.value, "key", "") == ""
}
