# METADATA
# title: The old serviceAccount field must hold a name
# description: |
#   Kubernetes reads `serviceAccount` when `serviceAccountName` is empty, and checks it the same way.
# custom:
#   severity: error
#   fix: Give a legal name, in serviceAccountName.
package fleetvet.rules.pod.service_account

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains outcome.invalid(paths.below(pods.spec, ["serviceAccount"]), fault) if {
	name := pods.spec.value.serviceAccount
	name != ""
	object.get(pods.spec.value, "serviceAccountName", "") == ""

	# Agones sets serviceAccountName itself.
	not pods.by_agones
	not k8s.is_format("dns-subdomain", name)
	fault := formats.fault("serviceAccount", "dns-subdomain", name)
}
