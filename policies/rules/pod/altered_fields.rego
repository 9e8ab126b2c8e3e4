# METADATA
# title: An object should keep what was written
# description: |
#   Kubernetes silently drops some fields while their feature gates are off, and replaces a few
#   values. That holds for workloads, autoscalers and volumes too. A gate has the default of the
#   [target's release](../versions.md), unless `kubernetes.featureGates` sets it.
# custom:
#   severity: warning
#   fix: Remove the field or, if the cluster has its gate on, say so under kubernetes.featureGates in .fleetvet.yaml.
package fleetvet.rules.pod.altered_fields

import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains dropped(problem.path, fault) if {
	some problem in views.problems.recent
	not is_implied(problem)
	fault := features.why_dropped(problem)
}

findings contains dropped(paths.below(container, ["restartPolicy"]), fault) if {
	not versions.only_sidecars_have_restart_policy
	features.is_off("ContainerRestartRules")
	some container in views.nodes.Container
	container.value.restartPolicy
	not pods.is_sidecar(container)
	fault := "restartPolicy needs the feature gate ContainerRestartRules"
}

findings contains outcome.finding(path, "terminationGracePeriodSeconds is negative", "the Pod gets 1") if {
	pods.spec.value.terminationGracePeriodSeconds < 0
	path := paths.below(pods.spec, ["terminationGracePeriodSeconds"])
}

# A StatefulSet does not even check these two.
findings contains object.union(outcome.finding(path, fault, "overwritten in each Pod"), details) if {
	views.kind == "StatefulSet"
	some field in ["hostname", "subdomain"]
	value := pods.spec.value[field]
	not value in {"", object.get(views.resource.spec, "serviceName", "")}
	path := paths.below(pods.spec, [field])
	fault := sprintf("%s is set by the StatefulSet", [field])
	details := {"covers": [path], "fix": "Remove the field."}
}

# An object without the field behaves as with these values.
is_implied(problem) if problem.value in {true, "Default", "Merge", [], {}}

is_implied(problem) if [paths.last(problem.path), problem.value] == ["maxUnavailable", 1]

dropped(path, fault) := outcome.finding(path, fault, sprintf("%s drops it", [versions.kubernetes_name]))
