# METADATA
# title: A chart's objects should pass server-side apply
# description: |
#   Helm 4 installs with server-side apply, which needs a name and refuses two items with one key in a list,
#   such as two ports with one number and protocol. Helm 3 and `--server-side=false` take both.
# custom:
#   severity: warning
#   fix: Remove one of the two.
package fleetvet.rules.helm.server_side_apply

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(refused(["metadata", "generateName"], "the object has no name"), advice) if {
	input.source.installed_by == "helm"
	views.resource.metadata.generateName != ""
	object.get(views.resource.metadata, "name", "") == ""
	advice := {"fix": "Give it a name. That of a hook can end in {{ .Release.Revision }}."}
}

findings contains refused(paths.below(list, [index]), sprintf("%s is listed twice", [key])) if {
	input.source.installed_by == "helm"
	some list in lists
	first := {key: min([i | some i, other in list.keys; other == key]) | some key in list.keys}
	some index, key in list.keys
	first[key] < index
}

# pod/repeated-env reports the variables that do not build on the earlier one.
findings contains refused(problem.path, sprintf("variable %s is set twice", [text.show(problem.value)])) if {
	input.source.installed_by == "helm"
	not pods.validated_later
	some problem in views.problems.duplicate
	pods.is_repeated_variable(problem)
	variable := object.get(views.resource, paths.parent(problem.path), {})
	contains(object.get(variable, "value", ""), sprintf("$(%s)", [problem.value]))
}

refused(path, fault) := outcome.finding(path, fault, "Helm 4's server-side apply refuses it")

# The keyed lists whose repeats pass validation. In a custom resource, a Pod's lists have no keys.
lists contains {"path": paths.below(container, ["ports"]), "keys": keys} if {
	not pods.validated_later
	some container in views.nodes.Container
	keys := [sprintf("port %v/%s", [port.containerPort, protocol(port)]) | some port in container.value.ports]
}

lists contains keyed(pod, field, key) if {
	not pods.validated_later
	some pod in views.nodes.PodSpec
	some field, key in {"hostAliases": "ip", "imagePullSecrets": "name"}
}

lists contains keyed({"path": [], "value": views.resource}, "secrets", "name") if views.kind == "ServiceAccount"

lists contains {"path": ["metadata", "finalizers"], "keys": keys} if {
	keys := [text.show(name) | some name in views.resource.metadata.finalizers]
}

keyed(node, field, key) := {
	"path": paths.below(node, [field]),
	"keys": [text.show(object.get(item, key, "")) | some item in node.value[field]],
}

protocol(port) := port.protocol if {
	port.protocol != ""
} else := "TCP"
