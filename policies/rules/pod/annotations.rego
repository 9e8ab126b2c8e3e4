# METADATA
# title: Annotations that Kubernetes reads must be valid
# description: |
#   The API server checks a Pod's deletion cost, its AppArmor and seccomp annotations, and the mark of a
#   mirror Pod. Agones does not.
# custom:
#   severity: error
#   fix: Correct the annotation, or use the securityContext in its place.
package fleetvet.rules.pod.annotations

import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains refusal.of_template(paths.below(template, ["metadata", "annotations", key]), fault) if {
	some template in pods.templates
	some key, value in template.value.metadata.annotations
	contains(key, "kubernetes.io/")
	fault := why_not(key, value)
}

apparmor := "container.apparmor.security.beta.kubernetes.io/"

seccomp := "container.seccomp.security.alpha.kubernetes.io/"

pod_seccomp := "seccomp.security.alpha.kubernetes.io/pod"

why_not("controller.kubernetes.io/pod-deletion-cost", value) := fault if {
	not is_cost(value)
	fault := sprintf("deletion cost %s is not a 32-bit integer", [text.show(value)])
}

why_not("kubernetes.io/config.mirror", _) := "only the kubelet marks a Pod as a mirror, and gives it a nodeName" if {
	object.get(pods.spec.value, "nodeName", "") == ""
}

why_not("scheduler.alpha.kubernetes.io/tolerations", value) := "the tolerations are not a JSON list" if {
	value != ""
	not is_json_list(value)
}

why_not(key, value) := apparmor_fault(trim_prefix(key, apparmor), value) if startswith(key, apparmor)

why_not(key, value) := seccomp_fault(value, contexts[trim_prefix(key, seccomp)]) if startswith(key, seccomp)

why_not(key, value) := seccomp_fault(value, {}) if {
	startswith(key, seccomp)
	not contexts[trim_prefix(key, seccomp)]
}

why_not(key, value) := seccomp_fault(value, pod_context) if key == pod_seccomp

is_cost(value) if {
	regex.match(`^(0|[1-9][0-9]{0,9}|-[0-9]{1,20})$`, value)
	bigint.fits(value, "int32")
}

is_json_list(value) if {
	json.is_valid(value)
	type_name(json.unmarshal(value)) in {"array", "null"}
}

apparmor_fault(container, value) := sprintf("no container is named %s", [text.show(container)]) if {
	not contexts[container]
} else := sprintf("AppArmor profile %s is not runtime/default, unconfined or localhost/NAME", [text.show(value)]) if {
	not regex.match(`^(|runtime/default|unconfined)$|^localhost/`, value)
} else := sprintf("AppArmor profile %s differs from appArmorProfile", [text.show(value)]) if {
	value != annotation_for(contexts[container].appArmorProfile)
} else := sprintf("AppArmor profile %s differs from the Pod's appArmorProfile", [text.show(value)]) if {
	not contexts[container].appArmorProfile
	value != annotation_for(pod_context.appArmorProfile)

	# A Pod of its own gets the field from the annotation first.
	not becomes_field(value)
}

becomes_field(value) if {
	views.kind in {"Pod", "Fleet", "GameServerSet", "GameServer"}
	not value in {"", "localhost/"}
}

seccomp_fault(value, context) := fault if {
	not is_seccomp_profile(value)
	fault := sprintf("seccomp profile %s is not runtime/default, unconfined or localhost/PATH", [text.show(value)])
} else := sprintf("seccomp profile %s differs from seccompProfile", [text.show(value)]) if {
	object.get({"docker/default": "runtime/default"}, value, value) != annotation_for(context.seccompProfile)
}

is_seccomp_profile(value) if value in {"runtime/default", "docker/default", "unconfined"}

is_seccomp_profile(value) if {
	startswith(value, "localhost/")
	k8s.is_format("relative-path", trim_prefix(value, "localhost/"))
}

annotation_for(profile) := concat("/", ["localhost", profile.localhostProfile]) if {
	profile.type == "Localhost"
} else := {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined"}[profile.type]

pod_context := object.get(pods.spec.value, "securityContext", {})

# The securityContext of each container, by name.
contexts[name] := min(found) if some name, found in all_contexts

all_contexts[container.value.name] contains object.get(container.value, "securityContext", {}) if {
	some type in ["Container", "EphemeralContainer"]
	some container in views.nodes[type]
}

all_contexts[name] contains {} if {
	pods.by_agones
	name := injected.sidecar_name
}
