# METADATA
# title: Containers must fit their place in the Pod
# description: |
#   Containers and init containers share one set of names. Only an init container that keeps running may
#   have probes and hooks, and ephemeral containers can only be added to a running Pod.
# custom:
#   severity: error
#   fix: Change or remove the field.
package fleetvet.rules.pod.containers

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(pod, ["initContainers", i, "name"]), fault) if {
	some pod in views.nodes.PodSpec
	pod.value.initContainers
	taken := {container.name | some container in pod.value.containers}
	some i, init in pod.value.initContainers
	init.name in taken
	fault := sprintf("name %s is also that of a container", [text.show(init.name)])
}

findings contains refusal.of_pod(image.path, fault) if {
	some image in views.nodes.PaddedImage
	trim_space(image.value) != image.value
	not awaits_trigger(image.value)
	fault := sprintf("image %s has white space around it", [text.show(image.value)])
}

findings contains object.union(outcome.invalid(path, fault), {"key": true, "covers": [path]}) if {
	some pod in views.nodes.PodSpec
	some i, init in pod.value.initContainers
	some field in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"]
	init[field]
	not init.restartPolicy == "Always"
	path := paths.below(pod, ["initContainers", i, field])
	fault := sprintf("%s on an init container needs restartPolicy: Always", [field])
}

findings contains object.union(outcome.invalid(path, fault), {"key": true, "covers": [path]}) if {
	not pods.is_running
	some pod in views.nodes.PodSpec
	count(pod.value.ephemeralContainers) > 0
	path := paths.below(pod, ["ephemeralContainers"])
	fault := "ephemeralContainers can only be added to a running Pod"
}

findings contains outcome.invalid(paths.below(container, ["restartPolicy"]), fault) if {
	some container in views.nodes.Container
	not pods.is_sidecar(container)
	fault := restart_policy_fault(container.value.restartPolicy)
}

findings contains outcome.invalid(paths.below(container, ["restartPolicyRules"]), fault) if {
	some container in views.nodes.Container
	count(container.value.restartPolicyRules) > 0
	not container.value.restartPolicy
	fault := "restartPolicyRules needs the container's own restartPolicy"
}

findings contains outcome.invalid(paths.below(policy, ["restartPolicy"]), fault) if {
	some policy in views.nodes.ContainerResizePolicy
	policy.value.restartPolicy == "RestartContainer"
	fault := sprintf("a resize cannot restart the container, since %s", [why_never_restarted])
}

restart_policy_fault(_) := fault if {
	versions.only_sidecars_have_restart_policy
	fault := sprintf("in %s only an init container takes a restartPolicy, and only Always", [versions.kubernetes_name])
}

restart_policy_fault(policy) := sprintf("restartPolicy %s is not Always, OnFailure or Never", [text.show(policy)]) if {
	versions.has_gate("ContainerRestartRules")
	not policy in {"Always", "OnFailure", "Never"}
}

why_never_restarted := "the Pod's restartPolicy is Never" if {
	pods.spec.value.restartPolicy == "Never"
} else := "Agones sets the Pod's restartPolicy to Never unless it is given" if {
	pods.by_agones
	settings.gates.SidecarContainers
	object.get(pods.spec.value, "restartPolicy", "") == ""
}

# OpenShift replaces a blank image with the one that a trigger names.
awaits_trigger(" ") if views.resource.metadata.annotations["image.openshift.io/triggers"]
