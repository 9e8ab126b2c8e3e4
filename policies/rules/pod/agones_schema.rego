# METADATA
# title: A Pod template must pass Agones' CRD
# description: |
#   The CRD is stricter than Kubernetes: a quantity must be a string, a list holds no nulls, and a few more
#   fields are required. Agones rewrites a Fleet on create, which hides that until the file is applied
#   again. It never rewrites a GameServerSet.
# custom:
#   severity: error
#   fix: Quote the quantity, or give the value.
package fleetvet.rules.pod.agones_schema

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(finding(problem.path, fault), {"quote": true, "fix": "Put the value in quotes."}) if {
	game_servers.has_template
	some problem in views.problems.bare_quantity
	fault := sprintf("%s %s must be a string", [paths.name(problem.path), text.show(problem.value)])
}

findings contains finding(problem.path, sprintf("%s has no value", [paths.name(problem.path)])) if {
	game_servers.has_template
	some problem in views.problems["null"]
	is_number(paths.last(problem.path))
	not problem.path in faulted
}

findings contains finding(paths.below(node, [field]), sprintf("%s is required, even if it is empty", [field])) if {
	game_servers.has_template
	some [nodes, field] in required
	some node in nodes
	not field in object.keys(node.value)
	not pods.has_malformed_field(node)
}

findings contains outcome.refused(paths.below(hooks, ["stopSignal"]), fault) if {
	pods.by_agones
	some hooks in views.nodes.Lifecycle
	signal := hooks.value.stopSignal
	not regex.match(`^SIG[A-Z]+([12]|[-+][0-9]{1,2})?$`, signal)
	fault := sprintf("stopSignal %s is not a signal such as SIGTERM", [text.show(signal)])
}

# Where Agones rewrites the object, it writes this one as null.
findings contains outcome.refused(paths.below(volume, ["secretRef"]), "secretRef is required, even if it is empty") if {
	pods.by_agones
	some volume in views.nodes.ScaleIOVolumeSource
	not volume.value.secretRef
	not pods.has_malformed_field(volume)
}

# Kubernetes itself takes a zero for each of these.
required contains [views.nodes.ClusterTrustBundleProjection, "path"]

required contains [views.nodes.HTTPHeader, "value"]

required contains [views.nodes.ISCSIVolumeSource, "lun"]

required contains [views.nodes.PreferredSchedulingTerm, "preference"]

required contains [views.nodes.SleepAction, "seconds"]

required contains [views.nodes.Sysctl, "value"]

# Null items that are reported for what the empty value lacks.
faulted contains paths.parent(problem.path) if some problem in views.problems.required

faulted contains problem.path if {
	some kind in ["enum", "format", "pattern"]
	some problem in views.problems[kind]
}

finding(path, fault) := outcome.refused(path, fault) if {
	views.kind == "GameServerSet"
} else := outcome.finding(path, fault, "refused when the Fleet is applied again, or server-side")
