# METADATA
# title: A Service's addresses and node ports must be valid
# description: |
#   `clusterIP`, `clusterIPs` and `ipFamilies` must agree, and two families need a dual-stack policy.
#   Whether an address or a node port is free, or within the cluster's range, is not checked.
# custom:
#   severity: error
#   fix: Correct the address or the port, or leave it to the cluster.
package fleetvet.rules.network.service_addresses

import data.fleetvet.lib.k8s.addresses
import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.lists
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.invalid(spec, ["clusterIP"], formats.fault("clusterIP", "ip", address)) if {
	some spec in views.nodes.ServiceSpec
	address := spec.value.clusterIP
	not address in {"", "None"}
	not k8s.is_format("ip", address)
}

findings contains fields.invalid(spec, ["clusterIPs", 0], fault) if {
	some spec in views.nodes.ServiceSpec
	first := spec.value.clusterIPs[0]
	not spec.value.clusterIP == first
	fault := "the first of clusterIPs must also be given as clusterIP"
}

findings contains fields.invalid(spec, ["clusterIPs", 1], "clusterIPs takes one IPv4 and one IPv6 address") if {
	some spec in views.nodes.ServiceSpec
	count(spec.value.clusterIPs) == 2
	{addresses.family(address) | some address in spec.value.clusterIPs} != {"IPv4", "IPv6"}
}

findings contains fields.invalid(spec, ["ipFamilies", i], fault) if {
	some spec in views.nodes.ServiceSpec
	some i, family in spec.value.ipFamilies
	family in {"IPv4", "IPv6"}
	address := object.get(spec.value, "clusterIPs", [object.get(spec.value, "clusterIP", "")])[i]
	addresses.family(address) != family
	fault := sprintf("cluster IP %s is not %s", [text.show(address), family])
}

findings contains fields.invalid(spec, [name], fault) if {
	some spec in views.nodes.ServiceSpec
	some name in ["clusterIPs", "ipFamilies"]
	count(spec.value[name]) == 2
	is_single_stack(spec)
	fault := sprintf("two %s need ipFamilyPolicy: PreferDualStack or RequireDualStack", [name])
}

findings contains fields.invalid(spec, ["loadBalancerSourceRanges", i], formats.fault("range", "cidr", range)) if {
	some spec in views.nodes.ServiceSpec
	some i, range in spec.value.loadBalancerSourceRanges
	not k8s.is_format("cidr", trim_space(range))
}

findings contains fields.invalid(spec, ["ports", i, "nodePort"], fault) if {
	some spec in views.nodes.ServiceSpec
	spec.value.type in {"LoadBalancer", "NodePort"}
	some i in lists.repeats({at: [port.nodePort, object.get(port, "protocol", "TCP")] |
		some at, port in spec.value.ports
		port.nodePort > 0
	})
	fault := sprintf("nodePort %s is given twice for one protocol", [text.show(spec.value.ports[i].nodePort)])
}

findings contains fields.invalid(spec, ["healthCheckNodePort"], "healthCheckNodePort is also a port's nodePort") if {
	some spec in views.nodes.ServiceSpec
	spec.value.healthCheckNodePort > 0
	some port in spec.value.ports
	port.nodePort == spec.value.healthCheckNodePort
}

is_single_stack(spec) if spec.value.ipFamilyPolicy == "SingleStack"

# The default, except for a headless Service without a selector.
is_single_stack(spec) if {
	not spec.value.ipFamilyPolicy
	[object.get(spec.value, "clusterIP", ""), object.get(spec.value, "selector", {})] != ["None", {}]
}
