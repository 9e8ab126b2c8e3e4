# IP addresses and ranges, as text.
package fleetvet.lib.k8s.addresses

# Undefined for what is no address. Kubernetes reads an IPv4 address that is mapped into IPv6 as IPv4.
family(address) := "IPv4" if {
	k8s.is_format("ip", address)
	regex.match(`^[^:]*$|^(?i)[0:]+:ffff:([^:]+:[^:]+|[^:]*\.[^:]*)$`, address)
} else := "IPv6" if k8s.is_format("ip", address)

# What the address is, if it cannot stand for an endpoint.
special(address) := "unspecified" if {
	regex.match(`^[0.:]+$`, address)
} else := "a loopback address" if {
	regex.match(`^0*127\.|^[0:]+:0*1$`, address)
} else := "a link-local address" if {
	regex.match(`^(?i)(169\.254\.|224\.0+\.0+\.|fe[89ab][0-9a-f]:|ff[0-9a-f]2:)`, address)
}

prefix_length(cidr) := to_number(regex.replace(cidr, `^.*/0*([0-9])`, "$1"))

# Completes "it may not ..." for an address or a range that programs read in different ways.
ambiguity(written) := "have leading zeros" if {
	is_address(written)
	has_leading_zeros(written)
} else := "map IPv4 into IPv6" if {
	is_address(written)
	contains(written, ":")
	family(without_prefix(written)) == "IPv4"
} else := "have bits set beyond its prefix" if {
	k8s.is_format("cidr", written)
	some network in net.cidr_merge([written])
	alone := {"IPv4": "%s/32", "IPv6": "%s/128"}[family(without_prefix(written))]
	not net.cidr_contains(sprintf(alone, [without_prefix(written)]), without_prefix(network))
}

is_address(written) if k8s.is_format("ip", written)

is_address(written) if k8s.is_format("cidr", written)

# Go's own parser takes what Kubernetes' does, except for leading zeros in the address.
has_leading_zeros(written) if not net.cidr_is_valid(concat("/", [without_prefix(written), "0"]))

has_leading_zeros(written) if regex.match(`/0[0-9]`, written)

without_prefix(written) := split(written, "/")[0]
