# METADATA
# title: A counter's total over all replicas must fit an int64
# description: |
#   A Fleet's status adds up the capacities of its GameServers in an int64. A total beyond that is cut
#   off, and an autoscaler then works from the wrong number.
# custom:
#   severity: error
#   fix: Use a smaller capacity.
#   partial: true
package fleetvet.rules.numbers.overflow_in_total

import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(path, fault, consequence), {"covers": [path], "fix": fix}) if {
	some counter in views.nodes.Counter

	# A smaller value cannot overflow, even with the largest int32 of replicas.
	counter.value.capacity > 4294967296
	replicas := views.resource.spec.replicas
	replicas > 0
	total := bigint.product(counter.value.capacity, replicas)
	not bigint.fits(total, "int64")
	path := paths.below(counter, ["capacity"])
	not path in rounded
	fault := sprintf("capacity %s times %s is %s, which does not fit an int64", [
		text.digits(counter.value.capacity),
		text.counted(replicas, "replica"),
		text.digits(total),
	])
	consequence := "the total in the status is stored as 9223372036854775807"
	fix := sprintf("Use a capacity up to %s.", [safe_capacity(replicas)])
}

# It is exact in a float64, and its total fits.
safe_capacity(replicas) := "9007199254740991" if {
	replicas <= 1024
} else := "4294967296"

# These have a finding of their own, with the same fix.
rounded contains integer.path if {
	some integer in integers.large
	integers.changed_on_apply(integer)
}
