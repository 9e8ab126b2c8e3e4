# METADATA
# title: A counter's capacity must stay within bounds
# description: |
#   Off until `house.counterCapacity` gives `min` or `max`. The comparison is exact for every int64, and
#   a counter with no capacity has Agones' default of 1000.
# custom:
#   severity: error
#   basis: settings
#   fix: Choose a capacity within the bounds.
package fleetvet.rules.house.counter_capacity

import data.fleetvet.lib.house
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains house.out_of_bounds(paths.below(counter, ["capacity"]), "capacity", capacity, bounds) if {
	bounds := input.settings.house.counterCapacity
	some counter in views.nodes.Counter
	capacity := object.get(counter.value, "capacity", 1000)
}
