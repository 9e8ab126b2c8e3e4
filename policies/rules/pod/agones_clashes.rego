# METADATA
# title: A Pod template must leave room for what Agones adds
# description: |
#   Agones adds the container `agones-gameserver-sidecar` and makes the GameServer the Pod's controller.
#   Unless `serviceAccountName` is set, it also adds a volume named `empty`, and mounts it in the game
#   container where the service account's token would be.
# custom:
#   severity: error
#   fix: Use another name or path.
package fleetvet.rules.pod.agones_clashes

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.invalid(name.path, sprintf("name %q is that of Agones' own sidecar", [name.value])) if {
	pods.by_agones
	some name in views.nodes.SidecarName
	name.value == injected.sidecar_name
}

findings contains outcome.invalid(paths.below(volume, ["name"]), fault) if {
	injected.hides_token
	some volume in views.nodes.Volume
	volume.value.name == injected.token_volume
	fault := sprintf("name %q is that of the volume that Agones adds to hide its token", [injected.token_volume])
}

findings contains outcome.invalid(paths.below(container, ["volumeMounts", i, "mountPath"]), fault) if {
	injected.hides_token
	some container in views.nodes.Container
	some i, mount in container.value.volumeMounts
	mount.mountPath == injected.token_path
	container.value.name == game_servers.game_container
	fault := "Agones mounts a volume of its own at this path, unless serviceAccountName is set"
}

findings contains object.union(refusal.of_pod(path, fault), {"fix": "Remove the owner."}) if {
	pods.by_agones
	some template in views.nodes.PodTemplateSpec
	some i, owner in template.value.metadata.ownerReferences
	owner.controller == true
	path := paths.below(template, ["metadata", "ownerReferences", i, "controller"])
	fault := "a Pod has one controller, and that is its GameServer"
}
