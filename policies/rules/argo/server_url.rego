# METADATA
# title: A destination's server should be a URL
# description: |
#   Argo CD looks `server` up among the addresses of its clusters. A cluster's name, such as in-cluster, goes in `name`.
# custom:
#   severity: warning
#   fix: Change the key to name.
#   partial: true
package fleetvet.rules.argo.server_url

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(["spec", "destination", "server"], fault, "Argo CD finds no such cluster") if {
	views.kind == "ArgoApplication"
	regex.match(`^[a-z][-a-z0-9]*$`, views.resource.spec.destination.server)
	fault := sprintf("server %s is a name, and not a URL", [text.show(views.resource.spec.destination.server)])
}
