# METADATA
# title: An object should fit into the annotation that kubectl apply keeps
# description: |
#   Client-side apply stores the whole object, as JSON, in an annotation, and annotations hold 256 KiB.
#   Escaped quotes and newlines count. `kubectl create` and server-side apply have no such limit. Where Argo CD
#   is known to apply the object client-side, `apply/size` reports it instead.
# custom:
#   severity: warning
#   fix: Split the object, or use server-side apply.
package fleetvet.rules.metadata.apply_size

import data.fleetvet.lib.k8s.client_side

findings contains client_side.too_large if may_be_client_side

# Helm and KUDO keep no such annotation.
may_be_client_side if {
	not input.source.applied
	not input.source.chart_crd
}

may_be_client_side if {
	input.source.applied.tool == "argo"
	not input.source.applied.method
}
