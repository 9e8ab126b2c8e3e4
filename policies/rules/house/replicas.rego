# METADATA
# title: Replicas must stay within bounds
# description: |
#   Off until `house.replicas` gives `min` or `max`. It checks the `replicas` written in a Fleet, a
#   stand-alone GameServerSet, a Deployment, a StatefulSet or a request to scale one, and the bounds of
#   an autoscaler's Buffer policy. A set that a controller owns is left alone, since a rollout scales it
#   to 0.
# custom:
#   severity: error
#   basis: settings
#   fix: Choose a number within the bounds.
#   partial: true
package fleetvet.rules.house.replicas

import data.fleetvet.lib.house
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains house.out_of_bounds(["spec", "replicas"], "replicas", wanted, input.settings.house.replicas) if {
	input.settings.house.replicas
	views.resource.kind in {"Deployment", "Fleet", "GameServerSet", "Scale", "StatefulSet"}
	not is_controlled_set
}

findings contains house.out_of_bounds(array.concat(buffer.path, [name]), name, replicas, bounds) if {
	bounds := input.settings.house.replicas
	some buffer in views.nodes.BufferPolicy
	some name in ["minReplicas", "maxReplicas"]
	replicas := buffer.value[name]
}

# Scale is not in the table of shapes, so its type is checked here. The API server omits replicas when it is 0.
wanted := object.get(views.resource, ["spec", "replicas"], 0) if {
	views.resource.kind == "Scale"
	regex.match(`^-?[0-9]+$`, text.show(object.get(views.resource, ["spec", "replicas"], 0)))
} else := views.resource.spec.replicas if {
	views.kind != "UnknownKind"
}

is_controlled_set if {
	views.kind == "GameServerSet"
	house.is_controlled
}
