# What an update sets off that is no fault, for fleetvet diff.
package fleetvet.lib.update.effects

import data.fleetvet.lib.update.changes
import data.fleetvet.lib.update.delivery
import data.fleetvet.lib.update.immutable
import data.fleetvet.lib.views

messages contains "its tool leaves the stored object as it is" if delivery.is_left_alone

messages contains "it is deleted and created again" if is_replaced

messages contains rollout if {
	delivery.is_updated_if_accepted
	count(immutable.broken) == 0
	changes.at(["spec", "template"]) != []
}

is_replaced if {
	not delivery.is_left_alone
	not delivery.is_updated_if_accepted
}

is_replaced if {
	not delivery.is_left_alone
	delivery.is_recreated
	count(immutable.broken) > 0
}

rollout := "it rolls: its game servers are replaced, and allocated ones finish first" if {
	views.kind == "Fleet"
} else := "it does not roll until it is resumed" if {
	views.kind == "Deployment"
	views.resource.spec.paused
} else := "it does not roll: a Pod changes only when it is deleted" if {
	views.kind in {"DaemonSet", "StatefulSet"}
	views.resource.spec.updateStrategy.type == "OnDelete"
} else := "it rolls: its Pods are replaced" if {
	views.kind in {"DaemonSet", "Deployment", "StatefulSet"}
}
