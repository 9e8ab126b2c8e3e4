# METADATA
# title: A variable must have one source
# description: |
#   An entry of `env` has a `value` or one source under `valueFrom`, and an entry of `envFrom` names one
#   ConfigMap or one Secret.
# custom:
#   severity: error
#   fix: Give exactly one source.
#   assumes: [kubernetes.version, kubernetes.featureGates]
package fleetvet.rules.pod.env

import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.invalid(source.path, source_fault(source, names)) if {
	some source in views.nodes.EnvVarSource
	names := array.concat(["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef"], file_source(source))
}

findings contains outcome.invalid(paths.below(node, [field]), fault) if {
	versions.env_names_are_identifiers
	some type, field in {"EnvVar": "name", "EnvFromSource": "prefix"}
	some node in views.nodes[type]
	not regex.match(`^([-._a-zA-Z][-._a-zA-Z0-9]*)?$`, node.value[field])
	fault := sprintf(`%s takes only letters, "-", "_", "." and later digits in a variable's name, and not %s`, [
		versions.kubernetes_name,
		text.show(node.value[field]),
	])
}

findings contains outcome.invalid(source.path, source_fault(source, ["configMapRef", "secretRef"])) if {
	some source in views.nodes.EnvFromSource
}

findings contains outcome.invalid(paths.below(variable, ["valueFrom"]), "a variable has both value and valueFrom") if {
	some variable in views.nodes.EnvVar
	count(variable.value.valueFrom) > 0
	variable.value.value != ""
}

file_source(source) := ["fileKeyRef" | features.keeps(source, "fileKeyRef")]

source_fault(source, names) := sprintf("%s has %s, but takes one source", [name, concat(" and ", given)]) if {
	given := pods.given(source, names)
	count(given) > 1
	name := paths.name(source.path)
} else := sprintf("%s needs a source: %s", [paths.name(source.path), text.either(names)]) if {
	pods.given(source, names) == []
	not pods.has_malformed_field(source)
}
