# METADATA
# title: An object must fit into Argo CD's client-side apply
# description: |
#   Without `ServerSideApply=true` or `Replace=true`, Argo CD stores the whole object in an annotation, and
#   annotations hold 256 KiB. That is so for a chart's output and its `crds/` too.
# custom:
#   severity: error
#   fix: Add ServerSideApply=true to the Application's syncOptions, or split the object.
package fleetvet.rules.apply.size

import data.fleetvet.lib.k8s.client_side

findings contains client_side.too_large if {
	input.source.applied.tool == "argo"
	input.source.applied.method == "client-side"
}
