# METADATA
# title: A GameServer's ports should have different names
# description: |
#   Clients pick a port from the GameServer's status by its name. Agones does not check that names
#   differ.
# custom:
#   severity: warning
#   fix: Rename one of the ports.
#   partial: true
package fleetvet.rules.agones.port_names

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(problem.path, fault) if {
	some problem in views.problems.duplicate
	problem["in"] == "GameServerSpec"
	index := paths.last(paths.parent(problem.path))
	firsts[identities[index]] < index
	fault := sprintf("port name %s is given twice", [text.show(problem.value)])
}

findings contains finding(paths.below(port, ["name"]), fault) if {
	some port in views.nodes.GameServerPort
	port.value.protocol == "TCPUDP"
	game_servers.policy_of(port) != "None"
	some suffix in ["-tcp", "-udp"]
	name := concat("", [port.value.name, suffix])
	firsts[[name, false]]
	fault := sprintf("TCPUDP port %s is split in two, and another port is already named %s", [
		text.show(port.value.name),
		text.show(name),
	])
}

finding(path, fault) := outcome.finding(path, fault, "admitted, but clients cannot tell the ports apart")

# A TCPUDP port is renamed to NAME-tcp and NAME-udp.
identities := {index: [port.name, object.get(port, "protocol", "") == "TCPUDP"] |
	some index, port in game_servers.server.value.spec.ports
}

firsts := {identity: min(indexes) |
	some identity in {written | some written in identities}
	indexes := [index | some index, other in identities; other == identity]
}
