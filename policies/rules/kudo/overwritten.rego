# METADATA
# title: A template should not set what KUDO overwrites
# description: |
#   KUDO puts every namespaced object into the Instance's namespace, and sets the labels `heritage`,
#   `kudo.dev/operator` and `kudo.dev/instance` on it and on the Pod template of a built-in workload.
# custom:
#   severity: warning
#   fix: Remove the field.
package fleetvet.rules.kudo.overwritten

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains outcome.finding(path, fault, "KUDO puts the object into the Instance's") if {
	not kinds.is_cluster_wide
	some path in input.source.overwritten
	path == ["metadata", "namespace"]
	fault := sprintf("namespace %s is not used", [text.show(input.object.metadata.namespace)])
}

findings contains outcome.finding(path, fault, "KUDO replaces its value") if {
	some path in input.source.overwritten
	path != ["metadata", "namespace"]
	fault := sprintf("label %s is KUDO's own", [paths.name(path)])
}
