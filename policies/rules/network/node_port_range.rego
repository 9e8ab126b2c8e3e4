# METADATA
# title: A node port should lie in the cluster's range
# description: |
#   The range is 30000 to 32767, unless the API server's `--service-node-port-range` changes it. A dry run
#   does not check it. Switch this rule off if your cluster has another range.
# custom:
#   severity: warning
#   fix: Choose a port in the range, or leave it to the cluster.
package fleetvet.rules.network.node_port_range

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(path, fault, "refused on apply, unless the cluster has another range") if {
	not views.live
	some spec in views.nodes.ServiceSpec
	spec.value.type in {"LoadBalancer", "NodePort"}
	some i, port in spec.value.ports
	is_outside(port.nodePort)
	path := paths.below(spec, ["ports", i, "nodePort"])
	fault := sprintf("nodePort %s is not from 30000 to 32767", [text.show(port.nodePort)])
}

is_outside(number) if number > 32767

is_outside(number) if {
	number < 30000
	number != 0
}
