# Says why Go's url.Parse refuses a string, or "".
package fleetvet.portable.internal.urls

import data.fleetvet.portable.internal.formats

fault(url) := first([reference_fault(reference), escape_fault(fragment)]) if {
	[reference, fragment] := groups(`(?s)^([^#]*)(.*)$`, url)
}

first(faults) := array.concat([found | some found in faults; found != ""], [""])[0]

groups(pattern, string) := array.slice(match, 1, count(match)) if {
	match := regex.find_all_string_submatch_n(pattern, string, 1)[0]
}

reference_fault(reference) := "net/url: invalid control character in URL" if {
	regex.match(`[\x00-\x1f\x7f]`, reference)
} else := "missing protocol scheme" if {
	startswith(reference, ":")
} else := rest_fault(lower(scheme), rest) if {
	[scheme, rest] := groups(`^(?:([A-Za-z][-+.A-Za-z0-9]*):)?([^?]*)`, reference)
}

rest_fault(scheme, rest) := "" if {
	scheme != ""
	not startswith(rest, "/")
} else := "first path segment in URL cannot contain colon" if {
	regex.match(`^[^/]*:`, rest)
} else := first([host_fault(scheme, host), user_fault(user), escape_fault(path)]) if {
	[user, host, path] := groups(`^//([^/]*@)?([^/]*)(.*)$`, rest)
} else := escape_fault(rest)

user_fault(user) := "net/url: invalid userinfo" if {
	regex.match(`[^-A-Za-z0-9._:~!$&'()*+,;=%@]`, user)
} else := first([escape_fault(part) | some part in groups(`^([^:]*):?(.*)$`, trim_suffix(user, "@"))])

host_fault(scheme, host) := "invalid IP-literal" if {
	contains(trim_prefix(host, "["), "[")
} else := literal_fault(host) if {
	startswith(host, "[")
} else := first([port_fault(port_of(scheme, host)), name_fault(host)])

# Outside HTTP, a URL may list several hosts, each with its port.
port_of(scheme, host) := groups(`(:.*|)$`, host)[0] if {
	scheme in {"http", "https"}
} else := groups(`(:[^:]*|)$`, host)[0]

port_fault(port) := "" if {
	regex.match(`^(:[0-9]*)?$`, port)
} else := sprintf("invalid port %q after host", [port])

literal_fault(host) := first(faults) if {
	[address, zone, port] := groups(`^\[(.*?)(%25.*)?\]([^\]]*)$`, host)
	faults := [port_fault(port), name_fault(address), zone_fault(zone), address_fault(address, zone)]
} else := "missing ']' in host"

address_fault(address, zone) := "" if {
	zone != "%25"
	formats.is_ipv6(address)

	# Unlike Kubernetes, Go takes no leading zeros.
	not regex.match(`[0-9A-Fa-f]{5}|(^|:)0[0-9]+\.|\.0[0-9]`, address)
} else := "invalid IP-literal"

escape_fault(string) := fault_at(skip(`[^%]`, `[0-9a-f]{2}`, string))

name_fault(name) := fault_at(skip(host_character, `25|[89a-f][0-9a-f]`, name))

zone_fault(zone) := fault_at(skip(host_character, `2[0-24-9a-e]|3[0-9a-e]|[46][1-9a-f]|5[0-9abdf]|7[0-9ae]`, zone))

host_character := `[^ #%/?@\\^\x60{|}]`

# Drops the legal characters and escapes, and leaves the string from its first fault on.
skip(character, escape, string) := regex.replace(string, sprintf("^(%s|%%(?i:%s))*", [character, escape]), "")

fault_at(rest) := "" if {
	rest == ""
} else := sprintf("invalid URL escape %q", [hex.decode(substring(hex.encode(rest), 0, 6))]) if {
	startswith(rest, "%")
} else := sprintf("invalid character %q in host name", [substring(rest, 0, 1)])
