# METADATA
# title: An endpoint must have an address that others can reach
# description: |
#   Covers Endpoints, EndpointSlices and a Service's `externalIPs`. None takes a loopback, link-local or
#   unspecified address, and several ports need names to tell them apart.
# custom:
#   severity: error
#   fix: Correct the address, or name the port.
package fleetvet.rules.network.endpoints

import data.fleetvet.lib.k8s.addresses
import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(address.path, fault) if {
	some address in reachable
	k8s.is_format("ip", address.value)
	fault := sprintf("%s is %s", [text.show(address.value), addresses.special(address.value)])
}

findings contains fields.at_least_one(subset, ["addresses", "notReadyAddresses"]) if {
	some subset in views.nodes.EndpointSubset
}

findings contains fields.invalid(subset, ["ports", i, "name"], "name is required when there are several ports") if {
	some subset in views.nodes.EndpointSubset
	count(subset.value.ports) > 1
	some i, port in subset.value.ports
	object.get(port, "name", "") == ""
}

findings contains outcome.refused(["ports", i, "name"], "two ports have the same name, or none") if {
	views.kind == "EndpointSlice"
	some i in lists.repeats([object.get(port, "name", "") | some port in views.resource.ports])
}

findings contains fields.invalid(endpoint, ["addresses", i], fault) if {
	some endpoint in views.nodes.Endpoint
	type := views.resource.addressType
	type in {"IPv4", "IPv6", "FQDN"}
	some i, address in endpoint.value.addresses
	not has_type(address, type)
	fault := sprintf("address %s does not match addressType: %s", [text.show(address), type])
}

reachable contains {"path": paths.below(address, ["ip"]), "value": address.value.ip} if {
	some address in views.nodes.EndpointAddress
}

reachable contains {"path": paths.below(list, [i]), "value": address} if {
	some list in views.nodes.ExternalIPs
	some i, address in list.value
}

reachable contains {"path": paths.below(endpoint, ["addresses", i]), "value": address} if {
	views.resource.addressType in {"IPv4", "IPv6"}
	some endpoint in views.nodes.Endpoint
	some i, address in endpoint.value.addresses
}

has_type(address, type) if addresses.family(address) == type

has_type(address, "FQDN") if {
	name := trim_suffix(address, ".")
	contains(name, ".")
	k8s.is_format("dns-subdomain", name)
}
