# METADATA
# title: The sidecar needs the service account token
# description: |
#   The Agones sidecar updates the GameServer through the Kubernetes API with the Pod's token. Agones
#   already hides that token from the game container unless `serviceAccountName` is set.
# related_resources:
#   - https://agones.dev/site/docs/advanced/service-accounts/
# custom:
#   severity: warning
#   fix: Remove automountServiceAccountToken.
#   partial: true
package fleetvet.rules.agones.sidecar_token

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.finding(path, fault, "admitted, but the GameServer never becomes Ready") if {
	not game_servers.dev_address
	some spec in views.nodes.GameServerSpec
	spec.value.template.spec.automountServiceAccountToken == false
	path := paths.below(spec, ["template", "spec", "automountServiceAccountToken"])
	fault := "automountServiceAccountToken: false leaves the Agones sidecar without credentials"
}
