# METADATA
# title: An integer must not be written as a float that rounds
# description: |
#   A number with a decimal point or an exponent is read as a float64 before anything is sent, so digits
#   beyond its precision are lost on every path, creation included.
# custom:
#   severity: error
#   fix: Write an integer up to 9007199254740991, in plain digits.
#   partial: true
#   written: true
package fleetvet.rules.numbers.rounded_floats

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(number.path, fault, consequence), {"covers": [number.path]}) if {
	views.kind != ""
	some number in input.source.respelled
	number.rounded
	digits := json.marshal(number.value)
	regex.match(`^-?[0-9]+$`, digits)
	not number.path in refused
	fault := sprintf("%s is written as a float, which cannot hold its digits", [text.shorten(number.text)])
	consequence := sprintf("stored as %s", [digits])
}

refused contains problem.path if {
	some kind in ["type", "overflow"]
	some problem in views.problems[kind]
}
