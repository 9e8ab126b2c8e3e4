# METADATA
# title: A Pod should meet the Pod Security level that its namespace enforces
# description: |
#   The API server enforces the level on Pods only, so a workload that breaks it is stored and gets no Pod.
#   The rule checks the [derived Pod](../cluster.md#pods-and-their-namespace) against the level, with the server's own
#   library. Every Agones port is a host port unless its policy is `None`, and Agones' sidecar meets the level
#   `restricted` only from Agones 1.61.
# related_resources:
#   - https://kubernetes.io/docs/concepts/security/pod-security-standards/
# custom:
#   severity: warning
#   fix: Change the Pod as the message says, or lower the namespace's pod-security.kubernetes.io/enforce label.
package fleetvet.rules.namespace.pod_security

import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions

findings contains object.union(outcome.finding(place.path, fault, admitted.consequence), advice(place.cause)) if {
	level in {"baseline", "restricted"}
	admitted.is_pending
	some place, details in grouped
	fault := sprintf("the namespace enforces the level %s: %s", [level, wording(place.cause, sort(details))])
}

labels := input.source.namespace.itself[0].value.metadata.labels

level := labels["pod-security.kubernetes.io/enforce"]

# A server knows no standard that is newer than itself.
version := pinned if {
	pinned := labels["pod-security.kubernetes.io/enforce-version"]
	regex.match(`^v1\.(0|[1-9][0-9]?)$`, pinned)
	to_number(trim_prefix(pinned, "v1.")) < versions.kubernetes
} else := sprintf("v1.%d", [versions.kubernetes])

# What one place lacks is told in one finding.
grouped := {place: details |
	some place in {pair[0] | some pair in located}
	details := {pair[1] | some pair in located; pair[0] == place}
}

located := [[{"path": origin(path, cause), "cause": cause}, detail_of(violation, cause)] |
	some violation in k8s.pod_security(level, version, derived.pod.value)
	some path in fields_of(violation)
	cause := cause_of(path)
]

# The paths in the Pod that cause a violation. Where none is set, something is missing from the securityContext.
fields_of(violation) := [violation.path] if {
	violation.path[1] == "volumes"
} else := found if {
	part := object.get(derived.pod.value, violation.path, {})
	found := [paths.below(violation, steps) | some steps in set_fields(violation.reason, part)]
	count(found) > 0
} else := annotated if {
	regex.match(`AppArmor|seccomp`, violation.reason)
	violation.path == ["spec"]
	annotated := [["metadata", "annotations", key] |
		some key, _ in derived.annotations
		contains(violation.detail, key)
	]
	count(annotated) > 0
} else := [paths.below(violation, ["securityContext"])]

set_fields(reason, part) := [["ports", index, "hostPort"] | some index, port in part.ports; port.hostPort != 0] if {
	reason == "hostPort"
} else := array.slice(given, 0, 1) if {
	given := [steps | some steps in read_by[reason]; not object.get(part, steps, false) == false]
	reason != "runAsNonRoot != true"
} else := [["securityContext", "runAsNonRoot"] | part.securityContext.runAsNonRoot == false]

# The fields of a container or a Pod that each of the library's checks reads.
read_by := {
	"allowPrivilegeEscalation != false": [["securityContext", "allowPrivilegeEscalation"]],
	"forbidden AppArmor profile": [["securityContext", "appArmorProfile"]],
	"forbidden sysctls": [["securityContext", "sysctls"]],
	"host namespaces": [["hostNetwork"], ["hostPID"], ["hostIPC"]],
	"hostProcess": [["securityContext", "windowsOptions", "hostProcess"]],
	"non-default capabilities": [["securityContext", "capabilities", "add"]],
	"privileged": [["securityContext", "privileged"]],
	"probe or lifecycle host": [array.concat(handler, [action, "host"]) |
		some handler in [
			["livenessProbe"], ["readinessProbe"], ["startupProbe"],
			["lifecycle", "postStart"], ["lifecycle", "preStop"],
		]
		some action in ["httpGet", "tcpSocket"]
	],
	"procMount": [["securityContext", "procMount"]],
	"runAsUser=0": [["securityContext", "runAsUser"]],
	"seLinuxOptions": [["securityContext", "seLinuxOptions"]],
	"seccompProfile": [["securityContext", "seccompProfile"]],
	"unrestricted capabilities": [["securityContext", "capabilities"]],
}

cause_of(path) := "port" if {
	derived.injected_port(path)
} else := "sidecar" if {
	derived.container_at(path).injected
} else := "autopilot" if {
	path == ["spec", "securityContext", "seccompProfile"]
	injected.unconfines
} else := "template"

# Nothing in the template changes the sidecar, so the namespace is what the user can edit.
origin(path, cause) := ["metadata", "namespace"] if {
	cause == "sidecar"
} else := derived.origin(path)

# The library would name the port number that stands for the one that Agones picks.
detail_of(violation, cause) := "Agones gives this port a host port, which the level forbids" if {
	cause == "port"
} else := sprintf("%s, which the level forbids", [violation.detail]) if {
	not contains(violation.detail, " must ")
	violation.reason in {"hostPort", "probe or lifecycle host", "restricted volume types"}
} else := sprintf("it forbids %s: %s", [violation.reason, violation.detail]) if {
	not contains(violation.detail, " must ")
} else := violation.detail

wording(cause, details) := sprintf("%s%s", [object.get(prefixes, cause, ""), concat("; ", details)])

prefixes := {
	"sidecar": "the sidecar that Agones adds does not meet it: ",
	"autopilot": "on GKE Autopilot, Agones makes a Pod without a seccompProfile unconfined: ",
}

advice(cause) := {"fix": fixes[cause]} if {
	cause != "template"
} else := {}

fixes := {
	"port": "Use a namespace of the level privileged, or portPolicy: None if players reach the Pod in another way.",
	"sidecar": "Use Agones 1.61 or later, and set agones.version. Before that, the sidecar needs the level baseline.",
	"autopilot": "Set the Pod's securityContext.seccompProfile.type to RuntimeDefault.",
}
