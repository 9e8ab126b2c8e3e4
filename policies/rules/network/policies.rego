# METADATA
# title: A NetworkPolicy's peers and ports must be well formed
# description: |
#   A peer is either selectors or an `ipBlock`, whose exceptions lie inside it. A range of ports starts with
#   a number, and does not run backwards.
# custom:
#   severity: error
#   fix: Correct the peer or the port.
package fleetvet.rules.network.policies

import data.fleetvet.lib.k8s.addresses
import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.at_least_one(peer, ["podSelector", "namespaceSelector", "ipBlock"]) if {
	some peer in views.nodes.NetworkPolicyPeer
}

findings contains fields.at_most_one(peer, [selector, "ipBlock"]) if {
	some peer in views.nodes.NetworkPolicyPeer
	peer.value.ipBlock
	[selector] := array.slice(fields.given(peer, ["podSelector", "namespaceSelector"]), 0, 1)
}

findings contains fields.invalid(block, ["except", i], fault) if {
	some block in views.nodes.IPBlock
	some i, part in block.value.except
	whole := block.value.cidr
	k8s.is_format("cidr", whole)
	k8s.is_format("cidr", part)
	is_outside(part, whole)
	fault := sprintf("%s is not a smaller range inside %s", [text.show(part), text.show(whole)])
}

findings contains fields.needs(port, "endPort", "a port that is a number") if {
	some port in views.nodes.NetworkPolicyPort
	port.value.endPort
	not is_number(object.get(port.value, "port", ""))
}

findings contains fields.invalid(port, ["endPort"], fault) if {
	some port in views.nodes.NetworkPolicyPort
	port.value.endPort > 0
	is_number(port.value.port)
	port.value.endPort < port.value.port
	fault := sprintf("endPort %s is below port %s", [text.show(port.value.endPort), text.show(port.value.port)])
}

is_outside(part, whole) if addresses.prefix_length(part) <= addresses.prefix_length(whole)

is_outside(part, whole) if net.cidr_contains(unpadded(whole), unpadded(part)) == false

# Kubernetes takes leading zeros, and OPA does not.
unpadded(cidr) := regex.replace(cidr, `\b0+([0-9])`, "$1")
