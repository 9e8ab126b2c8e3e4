# METADATA
# title: Each container should set the resources that a ResourceQuota counts
# description: |
#   Where a quota counts CPU or memory, the API server refuses a Pod in which any container lacks that request or limit.
#   Init containers count too. A limit serves as the request, and a LimitRange's default fills the gap.
# related_resources:
#   - https://kubernetes.io/docs/concepts/policy/resource-quotas/
# custom:
#   severity: warning
#   fix: >-
#     Set them on the container, or give the namespace a LimitRange with defaults.
#     If it has one, pass it with --cluster.
package fleetvet.rules.namespace.quota_requirements

import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.quotas
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains outcome.finding(paths.below(one.container, ["resources"]), fault, admitted.consequence) if {
	input.source.namespace.quotas
	admitted.is_pending
	some one in quotas.faults
	not one.container.injected
	fault := sprintf("container %s %s", [one.container.name, one.fault])
}
