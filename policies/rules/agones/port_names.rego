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
	min(places[identity(ports[index])]) < index
	fault := sprintf("port name %s is given twice", [text.show(problem.value)])
}

ports := game_servers.server.value.spec.ports

places := by_identity

by_identity[identity(port)] contains index if some index, port in ports

# A TCPUDP port is renamed to NAME-tcp and NAME-udp.
identity(port) := [port.name, object.get(port, "protocol", "") == "TCPUDP"]
