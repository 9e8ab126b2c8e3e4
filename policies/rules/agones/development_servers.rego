# METADATA
# title: A development server needs an IP address and Static ports
# description: |
#   The annotation `agones.dev/dev-address` points a GameServer at a process outside the cluster. The
#   webhook overlooks it in the template of a Fleet or a set, but then refuses each GameServer.
# related_resources:
#   - https://agones.dev/site/docs/guides/local-game-server/
# custom:
#   severity: error
#   fix: Give an IP address, and each port portPolicy Static and a hostPort.
package fleetvet.rules.agones.development_servers

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(paths.below(game_servers.server, steps), fault) if {
	address := game_servers.dev_address
	address != ""
	not is_ip(address)
	steps := ["metadata", "annotations", "agones.dev/dev-address"]
	fault := sprintf("the dev address %s is not an IP address", [text.show(address)])
}

findings contains finding(paths.below(port, [field]), fault) if {
	game_servers.dev_address != ""
	some port in views.nodes.GameServerPort
	[field, fault] := port_fault(port)
}

port_fault(port) := ["portPolicy", sprintf("a development server's port must be Static, not %s", [policy])] if {
	policy := game_servers.policy_of(port)
	policy != "Static"
} else := ["hostPort", "a development server's port needs a hostPort"] if {
	game_servers.lacks(port, "hostPort")
}

# Unlike Kubernetes, Agones refuses leading zeros.
is_ip(address) if {
	k8s.is_format("ip", address)
	not regex.match(`(^|:)0[0-9]+\.|\.0[0-9]|[0-9a-fA-F]{5}`, address)
}

finding(path, fault) := outcome.refused(path, fault) if {
	views.kind == "GameServer"
} else := outcome.finding(path, fault, outcome.admitted_then("each of its GameServers is refused"))
