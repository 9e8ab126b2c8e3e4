# Describes why a string does not match one of the formats of k8s.is_format.
package fleetvet.lib.k8s.formats

import data.fleetvet.lib.text

why_not(format, value) := sprintf("has %d characters; the limit is %d", [count(value), longest[format]]) if {
	count(value) > longest[format]
} else := sprintf("is not %s", [descriptions[format]])

# For a finding: `name "a_b" is not ...`.
fault(name, format, value) := sprintf("%s %s %s", [name, text.show(value), why_not(format, value)])

longest := {
	"config-key": 253,
	"dns-label": 63,
	"dns-prefix": 253,
	"dns-subdomain": 253,
	"dns1035-label": 63,
	"host": 253,
	"label-value": 63,
	"port-name": 15,
}

descriptions := {
	"base64": "base64",
	"cidr": "an address range such as 10.8.0.0/16",
	"config-key": `a key of letters, digits, "-", "_" and "."`,
	"descending-path": `a path without ".."`,
	"dns-label": `a name of lower-case letters, digits and inner "-"`,
	"dns-prefix": `a name of lower-case letters, digits and inner "-" and "."`,
	"dns-subdomain": `a name of lower-case letters, digits and inner "-" and "."`,
	"dns1035-label": `a name of lower-case letters, digits and inner "-" that starts with a letter`,
	"domain-path": "a lower-case domain and a path, such as example.com/name",
	"env-name": `a name of printable ASCII without "="`,
	"header-name": `an HTTP header name of letters, digits and "-"`,
	"host": `a lower-case host name without a port, which may start with "*."`,
	"ip": "an IP address",
	"label-value": `a label value of letters, digits and inner "-", "_" and "."`,
	"path-segment": `a name without "/" and "%", other than "." and ".."`,
	"port-name": `a port name of lower-case letters, digits and single inner "-", with at least one letter`,
	"qualified-name": `a key of up to 63 letters, digits and inner "-", "_" and ".", after an optional "dns.prefix/"`,
	"quantity": "a quantity such as 250m, 2, 512Mi or 1G",
	"relative-path": `a relative path without ".."`,
	"timestamp": "an RFC 3339 time such as 2031-04-05T18:00:00Z",
	"volume-file": `a relative path that neither holds nor starts with ".."`,
}
