# METADATA
# title: A Namespace's Pod Security labels must name a level and a version
# description: Pod Security admission, which is on by default, refuses a Namespace with a value that it does not know.
# related_resources:
#   - https://kubernetes.io/docs/concepts/security/pod-security-admission/
# custom:
#   severity: error
#   fix: Use privileged, baseline or restricted as a level, and latest or one such as v1.34 as a version.
#   partial: true
package fleetvet.rules.namespace.pod_security_labels

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.refused(["metadata", "labels", key], fault), {"yields": true}) if {
	views.kind == "Namespace"
	not views.live
	some mode in ["enforce", "audit", "warn"]
	some suffix, [pattern, want] in forms
	key := concat("", ["pod-security.kubernetes.io/", mode, suffix])
	value := views.resource.metadata.labels[key]
	not regex.match(pattern, value)
	fault := sprintf("%s is not %s", [text.show(value), want])
}

forms := {
	"": [`^(privileged|baseline|restricted)$`, "privileged, baseline or restricted"],
	"-version": [`^(latest|v1\.(0|[1-9][0-9]*))$`, "latest, or a version such as v1.34"],
}
