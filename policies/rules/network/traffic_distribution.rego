# METADATA
# title: A Service's traffic distribution must exist in the cluster
# description: |
#   `PreferSameZone` and `PreferSameNode` need the feature gate PreferSameTrafficDistribution, which is on by default
#   from Kubernetes 1.34. Without it the only value is `PreferClose`.
# custom:
#   severity: error
#   fix: Use PreferClose or, if the cluster has the gate on, say so under kubernetes.featureGates in .fleetvet.yaml.
#   partial: true
package fleetvet.rules.network.traffic_distribution

import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.refused(path, features.needs_gate(path, spec.value.trafficDistribution, gate)) if {
	some spec in views.nodes.ServiceSpec
	spec.value.trafficDistribution in {"PreferSameZone", "PreferSameNode"}
	gate := "PreferSameTrafficDistribution"
	features.is_off(gate)
	path := paths.below(spec, ["trafficDistribution"])
}
