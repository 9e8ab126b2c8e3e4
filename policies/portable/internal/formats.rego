# The text formats of Kubernetes fields.
package fleetvet.portable.internal.formats

import data.fleetvet.portable.internal.decimal
import data.fleetvet.portable.internal.quantities

names := object.keys(patterns) | {
	"base64", "cidr", "config-key", "descending-path", "dns-prefix", "dns-subdomain", "domain-path", "host", "ip",
	"path-segment", "port-name", "qualified-name", "quantity", "relative-path", "timestamp", "volume-file",
}

patterns := {
	"dns-label": `^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`,
	"dns1035-label": `^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`,
	"env-name": `^[ -<>-~]+$`,
	"header-name": `^[-A-Za-z0-9]+$`,
	"label-value": `^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$`,
}

has(format, string) if regex.match(patterns[format], string)

has("base64", string) if base64.is_valid(string)

has("cidr", string) if {
	[address, length] := split(string, "/")
	regex.match(ipv4, address)
	regex.match(`^0*([12]?\d|3[0-2])$`, length)
}

has("cidr", string) if {
	[address, length] := split(string, "/")
	is_ipv6(address)
	regex.match(`^0*(\d?\d|1[01]\d|12[0-8])$`, length)
}

has("config-key", string) if {
	regex.match(`^[-._a-zA-Z0-9]{1,253}$`, string)
	string != "."
	not startswith(string, "..")
}

has("descending-path", string) if is_descending(string)

has("relative-path", string) if {
	is_descending(string)
	not startswith(string, "/")
}

has("volume-file", string) if {
	is_descending(string)
	not strings.any_prefix_match(string, ["/", ".."])
}

# Kubernetes masks the last two bytes of a prefix that ends in "-".
has("dns-prefix", string) if is_subdomain(regex.replace(string, `[\x00-\x7f]-$`, "a"))

has("dns-subdomain", string) if is_subdomain(string)

has("domain-path", string) if {
	regex.match(`^[^/]+/[-A-Za-z0-9/._~%!$&'()*+,;=:]+$`, string)
	is_subdomain(split(string, "/")[0])
}

has("host", string) if {
	count(string) <= 253
	is_subdomain(trim_prefix(string, "*."))
}

has("path-segment", string) if not regex.match(`^\.\.?$|[/%]`, string)

has("ip", string) if regex.match(ipv4, string)

has("ip", string) if is_ipv6(string)

has("port-name", string) if {
	count(string) <= 15
	regex.match(`^[a-z0-9]+(-[a-z0-9]+)*$`, string)
	regex.match(`[a-z]`, string)
}

has("qualified-name", string) if is_name(string)

has("qualified-name", string) if {
	[prefix, name] := split(string, "/")
	is_subdomain(prefix)
	is_name(name)
}

has("quantity", string) if quantities.parts(string)

# time.parse_rfc3339_ns fails outside the years 1678 to 2262, which Kubernetes takes.
has("timestamp", string) if {
	regex.match(`^.{10}T([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(Z|[-+]([01]\d|2[0-4]):([0-5]\d|60))$`, string)
	[_, year, month, day] := regex.find_all_string_submatch_n(`^(\d{4})-(\d\d)-(\d\d)`, string, 1)[0]
	day != "00"
	decimal.small(day) <= days_in(decimal.small(year), decimal.small(month))
}

days_in(year, month) := 29 if {
	month == 2
	is_leap(year)
} else := [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]

is_leap(year) if year % 400 == 0

is_leap(year) if {
	year % 4 == 0
	year % 100 != 0
}

is_descending(path) if not ".." in split(path, "/")

is_name(string) if regex.match(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`, string)

is_subdomain(string) if {
	count(string) <= 253
	regex.match(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`, string)
}

# Kubernetes takes leading zeros in both kinds of address.
ipv4 := `^(0*(25[0-5]|2[0-4]\d|1?\d?\d)\.){3}0*(25[0-5]|2[0-4]\d|1?\d?\d)$`

is_ipv6(string) if group_count(without_ipv4(string)) == 8

is_ipv6(string) if {
	[before, after] := split(without_ipv4(string), "::")
	group_count(before) + group_count(after) < 8
}

# An IPv4 address may stand for the last two groups.
without_ipv4(string) := concat("", [trim_suffix(string, tail), "0:0"]) if {
	tail := regex.find_n(`[^:]*$`, string, 1)[0]
	regex.match(ipv4, tail)
} else := string

group_count(groups) := 0 if {
	groups == ""
} else := count(split(groups, ":")) if {
	regex.match(`^0*[0-9a-fA-F]{1,4}(:0*[0-9a-fA-F]{1,4})*$`, groups)
}
