# METADATA
# title: A policy with endpoints needs credentials for them
# description: |
#   To call another cluster, Agones reads a client certificate from the Secret that `secretName` names,
#   and `serverCa` as base64 of a PEM file. Nothing checks either before the first allocation.
# related_resources:
#   - https://agones.dev/site/docs/advanced/multi-cluster-allocation/
# custom:
#   severity: warning
#   fix: Name a TLS Secret, and encode the whole PEM file in base64.
package fleetvet.rules.allocation.remote_cluster

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains finding(connection, "secretName", "allocationEndpoints needs a secretName") if {
	some connection in remote
	object.get(connection.value, "secretName", "") == ""
}

findings contains finding(connection, "serverCa", "serverCa holds no PEM certificate") if {
	some connection in remote
	authority := connection.value.serverCa
	authority != ""
	k8s.is_format("base64", authority)
	not syntax.has_certificate(base64.decode(authority))
}

remote contains connection if {
	some connection in views.nodes.ClusterConnection
	connection.value.allocationEndpoints[0]
}

finding(connection, field, fault) := outcome.finding(
	paths.below(connection, [field]),
	fault,
	"admitted, then each allocation from that cluster fails",
)
