# What the house rules share.
package fleetvet.lib.house

import data.fleetvet.lib.outcome

finding(path, fault) := outcome.finding(path, fault, "against a house rule")

# "below the minimum of 2" or "above the maximum of 9"; undefined within the bounds.
beyond(number, bounds) := sprintf("below the minimum of %s", [bigint.add(bounds.min, 0)]) if {
	bigint.cmp(number, bounds.min) < 0
} else := sprintf("above the maximum of %s", [bigint.add(bounds.max, 0)]) if {
	bigint.cmp(number, bounds.max) > 0
}
