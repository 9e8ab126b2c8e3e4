# What server-side apply refuses, although the object is valid.
package fleetvet.lib.k8s.server_side

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

# {path, fault} for each item that has the key of an earlier one.
repeats contains {"path": paths.below(list, [index]), "fault": sprintf("%s is listed twice", [key])} if {
	some list in lists
	first := {key: min([i | some i, other in list.keys; other == key]) | some key in list.keys}
	some index, key in list.keys
	first[key] < index
}

repeated_variables contains {"path": problem.path, "fault": fault, "extends": extends} if {
	not pods.validated_later
	some problem in views.problems.duplicate
	pods.is_repeated_variable(problem)
	fault := sprintf("variable %s is set twice", [text.show(problem.value)])
	variable := object.get(views.resource, paths.parent(problem.path), {})
	extends := contains(object.get(variable, "value", ""), sprintf("$(%s)", [problem.value]))
}

lacks_name if {
	views.resource.metadata.generateName != ""
	object.get(views.resource.metadata, "name", "") == ""
}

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
