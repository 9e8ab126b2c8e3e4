# Integers that a float64 may not represent exactly.
package fleetvet.lib.numbers.integers

import data.fleetvet.lib.applied
import data.fleetvet.lib.text
import data.fleetvet.lib.views

# {path, digits, stored} for each large integer outside status. stored is its value after a float64 round trip.
# Where the host has rounded the number already, digits is an estimate and there is no stored.
large contains object.union({"path": integer.path}, spelled(integer.value)) if {
	some integer in views.scan.large_integers
	integer.path[0] != "status"

	# From 1e21 up JSON spells a float with an exponent, and nobody expects its last digit to count.
	not regex.match(`e\+(2[1-9]|[3-9][0-9]|[0-9]{3})`, json.marshal(integer.value))
}

spelled(number) := {"digits": text.show(number)} if {
	text.is_rounded(number)
} else := {"digits": text.digits(number), "stored": bigint.via_float64(number)}

# People edit and re-apply these kinds, and client-side apply sends a changed number through a float64.
changed_on_apply(integer) if {
	views.kind in {"Fleet", "GameServerSet", "FleetAutoscaler"}
	not survives(integer)
	not applied.method == "server-side"
}

survives(integer) if integer.stored == integer.digits

# The API server keeps the bounds in a CRD's schema as float64, so no other tool can make them less exact.
is_float_field(integer) if {
	views.resource.kind == "CustomResourceDefinition"
	integer.path[4] == "openAPIV3Schema"
	integer.path[count(integer.path) - 1] in {"maximum", "minimum", "multipleOf"}
	not "default" in integer.path
}

# The text is that of a whole number beyond 2^53. Texts of one length are ordered as their numbers are.
is_beyond_exact(digits) if regex.match(`^-?[1-9][0-9]{16,}$`, digits)

is_beyond_exact(digits) if {
	regex.match(`^-?[1-9][0-9]{15}$`, digits)
	trim_prefix(digits, "-") > "9007199254740992"
}

# The advice for a text where a number or a boolean belongs.
unquoting(written) := "Use a number up to 9007199254740991, without quotes." if {
	is_beyond_exact(written)
} else := "Remove the quotes."
