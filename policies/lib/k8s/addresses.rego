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
