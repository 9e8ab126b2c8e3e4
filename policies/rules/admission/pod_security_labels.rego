# METADATA
# title: A Namespace's Pod Security labels must have values that admission knows
# description: |
#   Under `pod-security.kubernetes.io/` there are `enforce`, `audit` and `warn`, each with a level, and the
#   same three with `-version`.
# custom:
#   severity: error
#   fix: Correct the label.
package fleetvet.rules.admission.pod_security_labels

import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["metadata", "labels", key], why_not(trim_prefix(key, prefix), value)) if {
	views.kind == "Namespace"
	some key, value in views.resource.metadata.labels
	startswith(key, prefix)
	k8s.validate_labels({key: value}) == []
}

prefix := "pod-security.kubernetes.io/"

modes := {"enforce", "audit", "warn"}

levels := ["privileged", "baseline", "restricted"]

why_not(name, value) := sprintf("level %s is not %s%s", [text.show(value), text.either(levels), hint]) if {
	name in modes
	not value in levels
	hint := spelling.hint(value, levels)
} else := sprintf("version %s is not latest, or a version such as v1.34", [text.show(value)]) if {
	name in {"enforce-version", "audit-version", "warn-version"}
	not regex.match(`^(latest|v1\.(0|[1-9][0-9]*))$`, value)
}
