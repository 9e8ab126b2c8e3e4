# The GameServer that an object is, or makes from its template.
package fleetvet.lib.agones.game_servers

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.views

has_template if views.kind in {"Fleet", "GameServerSet"}

# {path, value} of the part that has the GameServer's metadata and spec.
server := views.nodes.GameServer[0] if {
	views.kind == "GameServer"
} else := views.nodes.GameServerTemplate[0]

# Agones makes no Pod for a server with this annotation, even an empty one.
dev_address := server.value.metadata.annotations["agones.dev/dev-address"]

# The webhook checks a GameServer's dev address instead of its containers and ports. It ignores one in a template.
skips_pod_checks if {
	views.kind == "GameServer"
	dev_address != ""
}

# The GameServer came from a cluster, where the controllers have filled in its ports and its state.
is_running if {
	views.kind == "GameServer"
	views.live
}

# The name of the container that runs the game.
game_container := sole.name if {
	[sole] := server.value.spec.template.spec.containers
} else := server.value.spec.container

# Undefined if the port has a misspelt or mistyped field, which may have been meant as the policy.
policy_of(port) := port.value.portPolicy if {
	port.value.portPolicy != ""
} else := "Dynamic" if not pods.has_malformed_field(port)

# Also true of a number that is 0, which Agones reads as absent.
lacks(node, field) if object.get(node.value, field, 0) == 0
