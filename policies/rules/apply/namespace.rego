# METADATA
# title: An object that Flux applies must name its namespace
# description: |
#   A Flux Kustomization has no default namespace. The rule knows the scope only of the kinds of Kubernetes,
#   Agones and KUDO.
# custom:
#   severity: error
#   fix: Add the namespace, here, in the kustomization, or as the Kustomization's targetNamespace.
package fleetvet.rules.apply.namespace

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

findings contains outcome.finding(["metadata", "namespace"], fault, "Flux applies nothing of its Kustomization") if {
	input.source.applied.tool == "flux"
	not views.kind in {"", "UnknownKind"}
	kinds.is_stored
	not kinds.is_cluster_wide
	object.get(views.resource, ["metadata", "namespace"], "") in {"", null}
	fault := sprintf("the %s names no namespace", [views.resource.kind])
}
