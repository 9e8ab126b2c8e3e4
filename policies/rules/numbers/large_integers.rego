# METADATA
# title: Integers beyond 2^53 are at risk
# description: |
#   The API server keeps 64 bits, but client-side `kubectl apply`, Helm, Gatekeeper, conftest and
#   JavaScript read numbers as float64, which is exact only up to 2^53.
# custom:
#   severity: warning
#   fix: Use a number up to 9007199254740991, or a string if the field takes one.
#   partial: true
package fleetvet.rules.numbers.large_integers

import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains outcome.finding(integer.path, fault, consequence(integer)) if {
	some integer in integers.large
	not integers.changed_on_apply(integer)
	integer.stored
	not is_exact_float(integer)
	trim_prefix(integer.digits, "-") != "9007199254740992"
	fault := sprintf("%s %s is beyond 2^53", [paths.name(integer.path), integer.digits])
}

# The portable edition cannot see the last digits.
findings contains outcome.finding(integer.path, fault, "a tool that reads it as a float64 may change it") if {
	some integer in integers.large
	not integers.changed_on_apply(integer)
	not integer.stored
	not integers.is_float_field(integer)
	fault := sprintf("%s is %s, too large to be exact in a float64", [paths.name(integer.path), integer.digits])
}

is_exact_float(integer) if {
	integers.is_float_field(integer)
	integers.survives(integer)
}

consequence(integer) := "it survives a float64, but the integers next to it do not" if {
	integers.survives(integer)
} else := sprintf("a tool that reads it as a float64 stores %s", [integer.stored])
