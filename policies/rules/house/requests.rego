# METADATA
# title: Containers must request the required resources
# description: |
#   Off until `house.requiredRequests` names some. A limit counts too, since Kubernetes copies it into a
#   missing request.
# custom:
#   severity: error
#   basis: settings
#   fix: Add the request.
package fleetvet.rules.house.requests

import data.fleetvet.lib.house
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains house.finding(paths.below(container, ["resources", "requests", resource]), fault) if {
	some resource in input.settings.house.requiredRequests
	some container in views.nodes.Container
	not container.value.resources.requests[resource]
	not container.value.resources.limits[resource]
	fault := sprintf("container %s requests no %s", [text.show(object.get(container.value, "name", "")), resource])
}
