# METADATA
# title: A GameServer should get a Pod
# description: |
#   A GameServer has no status subresource, so a `status.state` in the manifest is stored, and the
#   controller takes the Pod as already made. An empty `agones.dev/dev-address` also stops the Pod, yet
#   gives no address.
# custom:
#   severity: warning
#   fix: Remove the field.
#   partial: true
package fleetvet.rules.agones.no_pod

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(status, ["state"]), fault, consequence) if {
	not views.live
	not game_servers.dev_address
	some status in views.nodes.GameServerStatus
	not status.value.state in {"", "PortAllocation", "Creating"}
	fault := sprintf("state %s is stored as written", [text.show(status.value.state)])
}

findings contains outcome.finding(path, "an empty dev address still makes a development server", consequence) if {
	game_servers.dev_address == ""
	path := paths.below(game_servers.server, ["metadata", "annotations", "agones.dev/dev-address"])
}

consequence := "admitted, but no Pod is made"
