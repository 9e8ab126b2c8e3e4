# METADATA
# title: An allocation policy's Secret should hold a client certificate
# description: |
#   Agones reads `tls.crt` and `tls.key` from it. Secrets are seldom kept beside manifests, so the rule
#   is silent if that Secret was not given, or is empty for a controller to fill.
# related_resources:
#   - https://agones.dev/site/docs/advanced/multi-cluster-allocation/
# custom:
#   severity: warning
#   fix: Use a Secret of type kubernetes.io/tls.
package fleetvet.rules.across.policy_secret

import data.fleetvet.lib.neighbours
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.across(policy, ["spec", "connectionInfo", "secretName"], fault, consequence) if {
	some policy in neighbours.policies
	connection := policy.detail.spec.connectionInfo
	connection.allocationEndpoints[0]
	not neighbours.is_uncertain(policy)
	not ["Secret", connection.secretName] in neighbours.patches
	missing := {"tls.crt", "tls.key"} - keys[[policy.namespace, connection.secretName]]
	count(missing) > 0
	fault := sprintf("Secret %s has no %s", [text.show(connection.secretName), text.either(sort(missing))])
	consequence := "admitted, then each allocation from that cluster fails"
}

# Of namesakes in several environments, any may have the key.
keys := {id: names |
	some id in {pair[0] | some pair in entries}
	names := {pair[1] | some pair in entries; pair[0] == id}
}

entries := [[[item.facts.namespace, item.facts.name], key] |
	some item in input.objects
	item.facts.kind == "Secret"
	some key in item.facts.detail
]
