# METADATA
# title: Host ports must be free, and match on the host network
# description: |
#   A Pod can take a host port once for each protocol, and Agones adds the GameServer's ports to those that
#   the containers list. Each init container is checked on its own. Under `hostNetwork` a port cannot be
#   mapped to another number, so a Dynamic port cannot work.
# custom:
#   severity: error
#   fix: Give each host port once. On the host network, use Passthrough or the same number twice.
package fleetvet.rules.pod.host_ports

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(path, sprintf("host port %s is already taken in this Pod", [text.show(number)])) if {
	takes_any
	some [path, _, number] in lists.repeats({[port.path, port.protocol, port.number]: port.key | some port in taken})
}

findings contains finding(paths.below(port, ["hostPort"]), fault) if {
	pods.spec.value.hostNetwork == true
	some port in mapped
	not port.value.hostPort in {0, port.value.containerPort}
	port.value.hostPort
	scope_of(port) == "containers"
	fault := sprintf("hostPort %s must equal containerPort %s under hostNetwork", [
		text.show(port.value.hostPort),
		text.show(port.value.containerPort),
	])
}

findings contains refusal.of_pod(port.path, fault) if {
	pods.spec.value.hostNetwork == true
	some port in views.nodes.GameServerPort
	game_servers.policy_of(port) == "Dynamic"
	game_servers.lacks(port, "hostPort")
	scope_of(port) == "containers"
	is_given_a_number(port)
	fault := "a Dynamic port gets another number on the host, which hostNetwork forbids"
}

finding(path, fault) := outcome.invalid(path, fault) if {
	pods.in_pod_spec(path)
	paths.last(path) == "hostPort"
} else := refusal.of_pod(path, fault)

# This condition lets the engine's guards skip most Pods.
takes_any if {
	some port in taken
	port.number > 0
}

# The ports whose hostPort reaches the Pod.
mapped contains port if {
	some port in views.nodes.ContainerPort
	port.value.hostPort
}

mapped contains port if {
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Static"
}

taken contains claim(port, "hostPort", protocol) if {
	some port in mapped
	port.value.hostPort > 0
	some protocol in protocols(port)
}

# On the host network a port with no hostPort takes its own number.
taken contains claim(port, "containerPort", protocol) if {
	pods.spec.value.hostNetwork == true
	some port in unmapped
	port.value.containerPort > 0
	some protocol in protocols(port)
}

unmapped contains port if {
	some port in views.nodes.ContainerPort
	game_servers.lacks(port, "hostPort")
}

unmapped contains port if {
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Static"
	game_servers.lacks(port, "hostPort")
}

unmapped contains port if {
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "None"
}

claim(port, field, protocol) := {
	"path": paths.below(port, [field]),
	"number": port.value[field],
	"protocol": protocol,
	"key": [scope_of(port), protocol, object.get(port.value, "hostIP", ""), port.value[field]],
}

protocols(port) := ["TCP", "UDP"] if {
	port.value.protocol == "TCPUDP"
} else := [port.value.protocol] if {
	port.value.protocol != ""
} else := ["TCP"] if {
	pods.in_pod_spec(port.path)
} else := ["UDP"]

# "containers", or the index of the port's init container.
scope_of(port) := port.path[count(port.path) - 3] if {
	port.path[count(port.path) - 4] == "initContainers"
} else := min(indexes) if {
	indexes := {i | some i, init in pods.spec.value.initContainers; init.name == port.value.container}
} else := "containers"

is_given_a_number(port) if object.get(port.value, "range", "") == ""

is_given_a_number(port) if settings.port_ranges[port.value.range]

is_given_a_number(_) if not settings.gates.PortRanges
