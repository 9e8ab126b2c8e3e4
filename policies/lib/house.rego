# What the house rules share.
package fleetvet.lib.house

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

finding(path, fault) := outcome.finding(path, fault, "against a house rule")

# A controller made the object. Anyone can write an owner reference, so in admission the user decides.
is_controlled if {
	not input.untrusted_owner
	some owner in views.resource.metadata.ownerReferences
	owner.controller == true
}

# The finding for an integer outside {min, max}, or undefined within them. The webhook reads
# its data to admit an update that moves the number no further from the bound.
out_of_bounds(path, name, number, bounds) := object.union(finding(path, fault), {"data": details}) if {
	bound := broken_bound(number, bounds)
	side := {"min": "below the minimum", "max": "above the maximum"}[bound]
	fault := sprintf("%s %s is %s of %s", [name, text.show(number), side, text.digits(bounds[bound])])
	details := {"bound": bound, "value": text.digits(number)}
}

broken_bound(number, bounds) := "min" if {
	bigint.cmp(number, as_rounded(bounds.min, number)) < 0
} else := "max" if {
	bigint.cmp(number, as_rounded(bounds.max, number)) > 0
}

# If the host has rounded the number, one that equals the bound must not look beyond it.
as_rounded(bound, number) := bigint.via_float64(bound) if {
	text.is_rounded(number)
} else := bound
