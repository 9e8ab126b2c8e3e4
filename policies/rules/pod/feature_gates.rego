# METADATA
# title: A value's feature gate must be on
# description: |
#   Kubernetes refuses some values while their feature gates are off: a toleration's `Gt` and `Lt`, the restart action
#   `RestartAllContainers`, and a StatefulSet's strategy `Recreate`.
#   From 1.33 the kubelet does not mount a `gitRepo` volume. [Versions](../versions.md) says how to name the target.
# related_resources:
#   - https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/
# custom:
#   severity: error
#   fix: Use another value or, if the cluster has the gate on, say so under kubernetes.featureGates in .fleetvet.yaml.
#   partial: true
#   assumes: [kubernetes.version, kubernetes.featureGates, agones.version]
package fleetvet.rules.pod.feature_gates

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.agones.mutation
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains mutation.finding(problem, fault) if {
	some problem in views.problems.enum
	fault := why_refused(problem, features.gate_of_value(problem))
}

findings contains outcome.invalid(path, features.needs_gate(path, rule.value.action, gate)) if {
	some rule in views.nodes.ContainerRestartRule
	rule.value.action == "RestartAllContainers"
	gate := "RestartAllContainersOnContainerExits"
	features.is_off(gate)
	path := paths.below(rule, ["action"])
}

findings contains object.union(outcome.finding(source.path, fault, "admitted, but the Pod never starts"), details) if {
	not versions.has_gate("GitRepoVolumeDriver")
	not game_servers.dev_address
	some source in views.nodes.GitRepoVolumeSource
	not pods.is_unused(source.path)
	fault := sprintf("gitRepo needs the feature gate GitRepoVolumeDriver, which is off in %s", [versions.kubernetes_name])
	details := {"key": true, "fix": "Clone the repository into an emptyDir in an init container."}
}

why_refused(problem, gate) := sprintf("operator %s is new in Agones 1.60", [text.show(problem.value)]) if {
	pods.by_agones
	not versions.crd_has_comparing_tolerations
	not pods.was_decoded
} else := features.needs_gate(problem.path, problem.value, gate) if features.is_off(gate)
