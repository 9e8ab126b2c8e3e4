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

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

seeks contains {"kind": "Secret", "name": views.resource.spec.connectionInfo.secretName} if {
	views.kind == "GameServerAllocationPolicy"
}

# A patch of a policy may leave out secretName, and its facts are still needed.
seeks contains {"kind": "GameServerAllocationPolicy"} if views.kind == "GameServerAllocationPolicy"

facts contains summaries.allocation_policy

facts contains summaries.patch if views.kind == "Secret"

# Keep only the names of a Secret's keys, never their values.
facts contains summaries.of(names) if {
	views.kind == "Secret"
	names := {key | some field in ["data", "stringData"]; some key, _ in views.resource[field]}
}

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

# Several environments may have a Secret of one name. A key counts if any of them has it.
keys := {id: names |
	some id in {pair[0] | some pair in entries}
	names := {pair[1] | some pair in entries; pair[0] == id}
}

entries := [[[item.facts.namespace, item.facts.name], key] |
	some item in input.objects
	item.facts.kind == "Secret"
	some key in item.facts.detail
]
