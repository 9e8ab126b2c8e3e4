# METADATA
# title: An IP address or range must have only one reading
# description: |
#   From Kubernetes 1.36, or with the feature gate StrictIPCIDRValidation, the API server refuses leading zeros, an IPv4
#   address that is mapped into IPv6, and a range with bits set beyond its prefix, such as `192.0.2.17/24`.
# custom:
#   severity: error
#   fix: Write the address without leading zeros, an IPv4 address as such, and a range with its first address.
#   partial: true
package fleetvet.rules.network.ambiguous_addresses

import data.fleetvet.lib.k8s.addresses
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.invalid(address.path, fault) if {
	versions.refuses_ambiguous_addresses

	# The API server lets an object keep an address that it already has.
	not features.kept_by_cluster
	some address in written
	fault := sprintf("in %s an address may not %s, as %s does", [
		versions.kubernetes_name,
		addresses.ambiguity(trim_space(address.value)),
		text.show(address.value),
	])
}

written contains address if some address in values(views.nodes.HostAlias, ["ip"])

written contains address if some address in values(views.nodes.PodDNSConfig, ["nameservers"])

written contains address if some address in values(views.nodes.IPBlock, ["cidr", "except"])

written contains address if some address in values(views.nodes.EndpointAddress, ["ip"])

written contains address if some address in values(views.nodes.NodeSpec, ["podCIDR", "podCIDRs"])

written contains address if {
	fields := ["clusterIP", "clusterIPs", "externalIPs", "loadBalancerSourceRanges"]
	some address in values(views.nodes.ServiceSpec, fields)
}

written contains address if {
	views.resource.addressType in {"IPv4", "IPv6"}
	some address in values(views.nodes.Endpoint, ["addresses"])
}

# {path, value} of each of the fields, or of each item where the field is a list.
values(nodes, fields) := [{"path": paths.below(node, array.concat([field], steps)), "value": value} |
	some node in nodes
	some field in fields
	some [steps, value] in items(node.value[field])
]

items(value) := [[[i], item] | some i, item in value; is_string(item)] if {
	is_array(value)
} else := [[[], value]]
