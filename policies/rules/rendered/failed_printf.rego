# METADATA
# title: A string should not hold the mark of a failed printf
# description: |
#   Go prints `%!d(float64=8080)` or `%!s(<nil>)` where `printf` is given a value of the wrong type, or
#   none, and `%!(EXTRA string=b)` where it is given one too many.
# custom:
#   severity: warning
#   fix: Convert the argument with int64 or toString, or set the value that is missing.
#   partial: true
package fleetvet.rules.rendered.failed_printf

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.templating.printed

findings contains outcome.finding(string.path, fault, "it is stored that way") if {
	some string in printed.texts
	marks := [match[0] |
		some match in regex.find_all_string_submatch_n(pattern, string.value, -1)
		not concat("", [match[1], match[2]]) in printed.literals
	]
	fault := sprintf("%s holds %s, the mark of a failed printf", [paths.name(string.path), marks[0]])
}

pattern := `(?:(%![A-Za-z]\()|(%!\()EXTRA )[^)\n]{0,60}\)?`
