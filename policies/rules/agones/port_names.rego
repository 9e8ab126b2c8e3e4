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

import data.fleetvet.lib.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(problem.path, fault, "admitted, but clients cannot tell the ports apart") if {
	some problem in views.problems.duplicate
	problem["in"] == "GameServerSpec"
	index := paths.last(paths.parent(problem.path))
	firsts[identities[index]] < index
	fault := sprintf("port name %s is given twice", [text.show(problem.value)])
}

# A TCPUDP port is renamed to NAME-tcp and NAME-udp.
identities := {index: [port.name, object.get(port, "protocol", "") == "TCPUDP"] |
	some index, port in game_servers.server.value.spec.ports
}

firsts := {identity: min(indexes) |
	some identity in {written | some written in identities}
	indexes := [index | some index, other in identities; other == identity]
}
