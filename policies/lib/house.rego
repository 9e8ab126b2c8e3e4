# What the house rules share.
package fleetvet.lib.house

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

finding(path, fault) := outcome.finding(path, fault, "against a house rule")

# "below the minimum of 2" or "above the maximum of 9"; undefined within the bounds.
beyond(number, bounds) := sprintf("below the minimum of %s", [bigint.add(bounds.min, 0)]) if {
	bigint.cmp(number, as_rounded(bounds.min, number)) < 0
} else := sprintf("above the maximum of %s", [bigint.add(bounds.max, 0)]) if {
	bigint.cmp(number, as_rounded(bounds.max, number)) > 0
}

# If the host has rounded the number, one that equals the bound must not look beyond it.
as_rounded(bound, number) := bigint.via_float64(bound) if {
	text.is_rounded(number)
} else := bound
