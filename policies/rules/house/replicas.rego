# METADATA
# title: Replicas must stay within bounds
# description: |
#   Off until `house.replicas` gives `min` or `max`. It judges the `replicas` written in a Fleet, a
#   stand-alone GameServerSet, a Deployment, a StatefulSet or a request to scale one, and the bounds of
#   an autoscaler's Buffer policy. A set that a controller owns is left alone, since a rollout scales it
#   to 0.
# custom:
#   severity: error
#   fix: Choose a number within the bounds.
#   partial: true
package fleetvet.rules.house.replicas

import data.fleetvet.lib.house
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains house.finding(["spec", "replicas"], fault) if {
	input.settings.house.replicas
	views.resource.kind in {"Deployment", "Fleet", "GameServerSet", "Scale", "StatefulSet"}
	not is_controlled_set
	fault := sprintf("replicas %s is %s", [text.show(wanted), house.beyond(wanted, input.settings.house.replicas)])
}

findings contains house.finding(array.concat(buffer.path, [name]), fault) if {
	bounds := input.settings.house.replicas
	some buffer in views.nodes.BufferPolicy
	some name in ["minReplicas", "maxReplicas"]
	fault := sprintf("%s %s is %s", [name, text.show(buffer.value[name]), house.beyond(buffer.value[name], bounds)])
}

# A Scale is no kind of the table, so its type is checked here. The API server leaves a 0 out of it.
wanted := object.get(views.resource, ["spec", "replicas"], 0) if {
	views.resource.kind == "Scale"
	regex.match(`^-?[0-9]+$`, text.show(object.get(views.resource, ["spec", "replicas"], 0)))
} else := views.resource.spec.replicas if {
	views.kind != "UnknownKind"
}

is_controlled_set if {
	views.kind == "GameServerSet"
	some owner in views.resource.metadata.ownerReferences
	owner.controller
}
