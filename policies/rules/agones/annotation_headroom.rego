# METADATA
# title: Annotations must leave room for Agones' own
# description: |
#   An object's annotations may total 256 KiB, and those that Agones adds to a Fleet, a GameServer or a
#   Pod count.
# custom:
#   severity: error
#   fix: Move large values to a ConfigMap.
package fleetvet.rules.agones.annotation_headroom

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(annotations.path, fault, consequence(target)), {"key": true}) if {
	views.nodes.GameServerSpec
	some annotations in views.nodes.Annotations

	# Most are nowhere near the limit: a character has four bytes at most.
	count(json.marshal(annotations.value)) > 60000
	not is_too_large(annotations.value)
	target := target_of(annotations.path)
	is_too_large(object.union(added(target), annotations.value))
	fault := "the annotations fit in 256 KiB, but not with those that Agones adds"
}

target_of(path) := "itself" if {
	path == ["metadata", "annotations"]
	views.kind != "GameServerSet"
	not views.live
} else := "GameServer" if {
	game_servers.has_template
	path == paths.below(game_servers.server, ["metadata", "annotations"])
} else := "Pod" if {
	path == paths.below(game_servers.server, ["spec", "template", "metadata", "annotations"])
	not game_servers.dev_address
}

added(target) := {
	"agones.dev/sdk-version": "1.57.0",
	"agones.dev/container": game_servers.game_container,
	"cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
} if {
	target == "Pod"
} else := {"agones.dev/sdk-version": "1.57.0"}

is_too_large(annotations) if {
	some problem in k8s.validate_annotations(annotations)
	problem.key == ""
}

consequence(target) := "refused on apply" if {
	target == "itself"
} else := outcome.admitted_then(sprintf("its %s is refused", [target]))
