# METADATA
# title: A destination must name its cluster in one way
# description: |
#   The CRD takes both `name` and `server`, and Argo CD then refuses the Application, even if they mean one cluster.
# custom:
#   severity: error
#   fix: Remove one of the two.
#   partial: true
package fleetvet.rules.argo.destination

import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

findings contains outcome.finding(["spec", "destination", "server"], fault, "Argo CD syncs nothing of it") if {
	views.kind == "ArgoApplication"
	views.resource.spec.destination.name != ""
	views.resource.spec.destination.server != ""
	fault := "name and server exclude each other"
}
