# The objects that an autoscaler or an allocation refers to, for the `seeks` of the rules that compare them.
package fleetvet.lib.across.references

import data.fleetvet.lib.views

of_autoscaler contains {"kind": "Fleet", "name": views.resource.spec.fleetName} if views.kind == "FleetAutoscaler"

# A patch of an autoscaler may leave out fleetName, and its facts are still needed.
of_autoscaler contains {"kind": "FleetAutoscaler"} if views.kind == "FleetAutoscaler"

# An allocation selects by labels, so any GameServer may match.
of_allocation contains {"kind": kind} if {
	views.kind == "GameServerAllocation"
	some kind in ["Fleet", "GameServerSet", "GameServer"]
}
