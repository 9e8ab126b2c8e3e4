# METADATA
# title: Labels and annotations that Agones sets should be left to it
# description: |
#   Agones writes `agones.dev/fleet` and `agones.dev/gameserverset` on each GameServer,
#   `agones.dev/role`, `agones.dev/gameserver` and `agones.dev/container` on each Pod, and
#   `agones.dev/sdk-version` on both. Another value in a template is lost.
# custom:
#   severity: warning
#   fix: Use a key of your own.
package fleetvet.rules.agones.reserved_metadata

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains finding(template, "labels", key, "GameServer") if {
	some template in views.nodes.GameServerTemplate
	some key in ["agones.dev/fleet", "agones.dev/gameserverset"]
	written := template.value.metadata.labels[key]
	not expected[key] == written
}

findings contains finding(template, "annotations", "agones.dev/sdk-version", "GameServer") if {
	some template in views.nodes.GameServerTemplate
	template.value.metadata.annotations["agones.dev/sdk-version"]
}

findings contains finding(root, "annotations", "agones.dev/sdk-version", type) if {
	not views.live
	some type in ["Fleet", "GameServer"]
	some root in views.nodes[type]
	root.value.metadata.annotations["agones.dev/sdk-version"]

	# A validating webhook sees a new object after Agones has written this. It has a uid by then.
	not root.value.metadata.uid
}

findings contains finding(template, "labels", key, "Pod") if {
	some template in pod_templates
	some key in ["agones.dev/role", "agones.dev/gameserver"]
	written := template.value.metadata.labels[key]
	not expected[key] == written
}

findings contains finding(template, "annotations", key, "Pod") if {
	some template in pod_templates
	some key in ["agones.dev/container", "agones.dev/sdk-version"]
	written := template.value.metadata.annotations[key]
	not expected[key] == written
}

findings contains finding(template, "annotations", key, "Pod") if {
	some template in pod_templates
	key := "agones.dev/container-passthrough-port-assignment"
	template.value.metadata.annotations[key]
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Passthrough"
}

pod_templates := views.nodes.PodTemplateSpec if views.nodes.GameServerSpec

# The values that Agones writes, where the manifest decides them.
expected["agones.dev/role"] := "gameserver"

expected["agones.dev/container"] := game_servers.game_container

expected["agones.dev/fleet"] := object.get(views.resource, ["metadata", "labels", "agones.dev/fleet"], "") if {
	views.kind == "GameServerSet"
}

expected[name_labels[views.kind]] := views.resource.metadata.name

name_labels := {
	"Fleet": "agones.dev/fleet",
	"GameServerSet": "agones.dev/gameserverset",
	"GameServer": "agones.dev/gameserver",
}

finding(node, map, key, owner) := outcome.finding(
	paths.below(node, ["metadata", map, key]),
	sprintf("Agones sets the %s %s itself", [trim_suffix(map, "s"), key]),
	sprintf("overwritten on the %s", [owner]),
)
