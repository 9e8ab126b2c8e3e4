# METADATA
# title: A Service's selector should match the Pods that it almost selects
# description: |
#   A Service selects by the labels of Pods. Those of a GameServer or a Deployment are not passed on to its Pods, and
#   nor is `agones.dev/fleet`. The rule reports a Service that selects no Pod that is given, but matches those outer
#   labels, or matches Pods of its own directory or build but for their namespace or for one label.
# custom:
#   severity: warning
#   fix: Put the labels in the Pod template's own metadata, or correct the selector.
package fleetvet.rules.references.service_selector

import data.fleetvet.lib.across.near_selection
import data.fleetvet.lib.across.opaque
import data.fleetvet.lib.across.selection

seeks contains target if {
	selection.service
	some target in near_selection.seeks
}

seeks contains opaque.offer

facts contains selection.service

facts contains fact if some fact in near_selection.facts

findings contains near_selection.finding(service, "admitted, but the Service has no endpoints") if {
	some service in selection.services
}
