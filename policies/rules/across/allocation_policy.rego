# METADATA
# title: A multi-cluster allocation needs a policy that can be picked
# description: |
#   It chooses among the GameServerAllocationPolicies of its namespace that `policySelector` matches,
#   and never one of weight 0. The rule is silent if no policy was given.
# related_resources:
#   - https://agones.dev/site/docs/advanced/multi-cluster-allocation/
# custom:
#   severity: warning
#   fix: Correct policySelector, or add a policy with a weight above 0.
package fleetvet.rules.across.allocation_policy

import data.fleetvet.lib.across.matching
import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

seeks contains {"kind": "GameServerAllocationPolicy"} if views.kind == "GameServerAllocation"

facts contains summaries.allocation

facts contains summaries.allocation_policy

findings contains outcome.across(allocation, path, fault, "no server is allocated") if {
	neighbours.policies[0]
	some allocation in neighbours.allocations
	allocation.detail.spec.multiClusterSetting.enabled
	selector := object.get(allocation.detail.spec.multiClusterSetting, "policySelector", {})
	fault := why_none(allocation.namespace, selector)
	path := ["spec", "multiClusterSetting", "policySelector"]
}

why_none(namespace, selector) := verdict([policy.detail.spec | some policy in matches]) if {
	reachable := [object.get(policies_in, key, []) | some key in neighbours.seen_from(namespace)]
	sum([count(found) | some found in reachable]) <= matching.limit
	policies := [policy | some found in reachable; some policy in found]
	neighbours.certain(policies) == policies
	matches := [policy | some policy in policies; matching.unmet(selector, policy.detail.labels) == []]
}

verdict(specs) := "no allocation policy in this namespace matches" if {
	specs == []
} else := "every allocation policy that matches has weight 0" if {
	every spec in specs {
		spec.weight == 0
	}
}

policies_in := {namespace: found |
	some namespace in ({"*"} | {policy.namespace | some policy in neighbours.policies})
	found := [policy |
		some policy in neighbours.policies
		some key in neighbours.listed_under(policy.namespace)
		key == namespace
	]
}
