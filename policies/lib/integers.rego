# Integers that a float64 may not hold.
package fleetvet.lib.integers

import data.fleetvet.lib.views

# {path, digits, stored} for each that the author wrote; stored is what a float64 round trip leaves.
large contains {"path": integer.path, "digits": digits, "stored": bigint.via_float64(digits)} if {
	some integer in views.scan.large_integers
	integer.path[0] != "status"

	# From 1e21 up JSON spells a float with an exponent, and nobody expects its last digit to count.
	not regex.match(`e\+(2[1-9]|[3-9][0-9]|[0-9]{3})`, json.marshal(integer.value))
	digits := bigint.add(integer.value, 0)
}

# People edit and re-apply these kinds, and client-side apply sends a changed number through a float64.
changed_on_apply(integer) if {
	views.kind in {"Fleet", "GameServerSet", "FleetAutoscaler"}
	integer.stored != integer.digits
}
