# METADATA
# title: A claim for devices must be complete, and refer to its own requests
# description: |
#   A request has either `exactly` or `firstAvailable`, and a `count` unless it takes all devices.
#   Constraints and configurations name requests of the same claim. A ResourceSlice says in one way which
#   nodes it serves.
# custom:
#   severity: error
#   fix: Correct the request.
package fleetvet.rules.scheduling.devices

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.exactly_one(request, ["exactly", "firstAvailable"]) if {
	some request in views.nodes.DeviceRequest
}

findings contains fields.needs(request, "count", "allocationMode: ExactCount") if {
	some type in ["ExactDeviceRequest", "DeviceSubRequest"]
	some request in views.nodes[type]
	request.value.allocationMode == "All"
	request.value.count > 0
}

findings contains fields.at_least_one(constraint, ["matchAttribute", "distinctAttribute"]) if {
	some constraint in views.nodes.DeviceConstraint
}

findings contains outcome.refused(paths.below(list, [i]), fault) if {
	some list in views.nodes.DeviceRequestNames
	some i, name in list.value
	not name in requests
	fault := sprintf("the claim has no request %s%s", [text.show(name), spelling.hint(name, requests)])
}

findings contains fields.exactly_one(spec, ["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"]) if {
	some spec in views.nodes.ResourceSliceSpec
}

requests contains request.value.name if some request in views.nodes.DeviceRequest

requests contains concat("/", [request.value.name, option.name]) if {
	some request in views.nodes.DeviceRequest
	some option in request.value.firstAvailable
}
