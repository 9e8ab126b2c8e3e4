# Twins of the syntax builtins. Their reasons are worded as Go's parsers word them.
package fleetvet.portable.syntax

import data.fleetvet.portable.internal.cron
import data.fleetvet.portable.internal.urls

cron_error(string) := "it names a time zone" if {
	is_string(string)
	contains(string, "TZ")
} else := "empty spec string" if {
	string == ""
} else := cron.fault(string) if {
	is_string(string)
}

url_error(string) := urls.fault(string) if is_string(string)

# OPA carries the same zone database. Its error on an unknown zone reads as undefined.
is_time_zone(string) if {
	is_string(string)
	regex.match(`^[A-Z][^/]*(/[A-Z][^/]*)*$`, string)
	time.clock([0, string])
} else := false if {
	is_string(string)
}

has_certificate(string) if {
	is_string(string)
	pattern := `(?m)^-----BEGIN CERTIFICATE-----[ \t]*\r?\n([A-Za-z0-9+/= \t\r\n]*)^-----END CERTIFICATE-----[ \t]*\r?$`
	some [_, encoded] in regex.find_all_string_submatch_n(pattern, string, -1)
	count(crypto.x509.parse_certificates(regex.replace(encoded, `\s`, ""))) == 1
} else := false if {
	is_string(string)
}
