# METADATA
# title: A Static or Dynamic port should get a host port
# description: |
#   A Static port without `hostPort`, and a Dynamic port whose `range` is not installed, are admitted
#   and get no host port. The GameServer becomes Ready and tells players to connect to port 0.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserver/
# custom:
#   severity: warning
#   fix: Set hostPort, or name a range listed under agones.portRanges in .fleetvet.yaml.
package fleetvet.rules.agones.no_host_port

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.agones.ranges
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(port, ["hostPort"]), "a Static port has no hostPort", consequence) if {
	not game_servers.dev_address
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Static"
	game_servers.lacks(port, "hostPort")
}

findings contains outcome.finding(paths.below(port, ["range"]), fault, consequence) if {
	some port in views.nodes.GameServerPort
	port.value.range != "default"
	game_servers.policy_of(port) == "Dynamic"
	not ranges.breaks_pod(port)
	fault := ranges.why_unknown(port.value.range)
}

findings contains outcome.finding(paths.below(port, ["portPolicy"]), fault, consequence) if {
	versions.autopilot
	not game_servers.dev_address
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "None"
	some other in views.nodes.GameServerPort
	game_servers.policy_of(other) in {"Dynamic", "Passthrough"}
	fault := "on GKE Autopilot, a port with portPolicy None keeps the other ports from getting a host port"
}

consequence := "admitted, but players are sent to port 0"
