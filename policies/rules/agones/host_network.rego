# METADATA
# title: A Fleet on the host's network should keep its game servers on separate nodes
# description: |
#   Each game server's sidecar listens on the same ports: 8080 for health checks, and the two of the SDK. Under
#   `hostNetwork` those are the node's, so the second game server on a node fails. A fixed port keeps them apart, and so
#   does a required anti-affinity.
# custom:
#   severity: warning
#   fix: Remove hostNetwork, since Agones forwards host ports by itself, or add a required podAntiAffinity.
package fleetvet.rules.agones.host_network

import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(pods.spec, ["hostNetwork"]), fault, consequence) if {
	views.kind in {"Fleet", "GameServerSet"}
	pods.spec.value.hostNetwork == true
	derived.template
	not views.nodes.ContainerPort
	not pods.spec.value.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0]

	# The scheduler takes any other port for a host port with a fixed number, or the Pod is refused.
	every port in injected.ports {
		port.policy == "Passthrough"
	}
	fault := "under hostNetwork, the sidecars of all game servers on a node listen on the same ports"
	consequence := "admitted, but only one game server runs on each node, and the others fail"
}
