# METADATA
# title: A string should not hold a number in Go's exponent form
# description: |
#   Text such as `4.32e+08` is how a Go template prints a large number from a values file. A program that
#   expects an integer refuses it or reads 4. Hand-written forms such as `1e6` do not match, nor does text
#   that a chart's own files spell that way.
# custom:
#   severity: warning
#   fix: Quote the number where it is defined, or print it through int64.
#   partial: true
package fleetvet.rules.rendered.exponent

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.templating.alterations
import data.fleetvet.lib.templating.printed
import data.fleetvet.lib.text

findings contains outcome.finding(string.path, fault, "a program that expects digits will refuse or misread it") if {
	some string in printed.texts
	not is_read_by_kubernetes(string.path)
	spelled := [match[2] |
		some match in regex.find_all_string_submatch_n(pattern, string.value, -1)
		not regex.match(`^(le|quantile)=`, match[1])
		not contains(string.value, concat("", ["(float64=", match[2]]))
		not match[2] in printed.literals
	]
	fault := sprintf("%s holds %s, which is how Go prints %s", [
		paths.name(string.path),
		spelled[0],
		in_digits(spelled[0]),
	])
}

in_digits(spelled) := digits if {
	digits := text.show(yaml.unmarshal(spelled))
	not contains(digits, "e")
} else := "a large number, or an id that is read as one"

# Prometheus itself spells the bounds of a histogram this way, so the label before a number is captured too.
pattern := `(^|\b(?:le|quantile)=~?\\?"|[^A-Za-z0-9.])([1-9](?:\.[0-9]*[1-9])?e\+(?:0[6-9]|[1-9][0-9]))(?:$|[^0-9])`

# A quantity takes an exponent, and a label with "+" is an error of its own.
is_read_by_kubernetes(path) if alterations.is_quantity(path)

is_read_by_kubernetes(path) if alterations.is_label(path)
