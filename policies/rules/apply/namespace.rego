# METADATA
# title: An object that Flux or Argo CD applies must get a namespace
# description: |
#   A Flux Kustomization has no default namespace, and an Application has only that of its destination. The rule
#   knows the scope only of the kinds that need no CRD.
# custom:
#   severity: error
#   fix: Add the namespace, here, in the kustomization, or where the deployment is declared.
package fleetvet.rules.apply.namespace

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

findings contains outcome.finding(["metadata", "namespace"], fault, consequences[input.source.applied.tool]) if {
	input.source.applied.tool in {"flux", "argo"}
	not views.kind in {"", "UnknownKind"}
	kinds.is_stored
	not kinds.is_cluster_wide
	object.get(views.resource, ["metadata", "namespace"], "") in {"", null}
	fault := sprintf("the %s names no namespace", [views.resource.kind])
}

consequences := {"flux": "Flux applies nothing of its Kustomization", "argo": "Argo CD syncs nothing of it"}
