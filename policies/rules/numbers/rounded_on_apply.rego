# METADATA
# title: An integer must survive kubectl apply
# description: |
#   When client-side `kubectl apply` changes a number on an existing object, the number passes through a
#   float64, and what is stored is the shortest decimal that identifies that float. Creation and
#   server-side apply are exact, so the fault shows only on a later edit. This rule covers the kinds that
#   people re-apply: Fleet, GameServerSet and FleetAutoscaler.
# custom:
#   severity: error
#   fix: Use a number up to 9007199254740991, which is exact everywhere.
#   partial: true
package fleetvet.rules.numbers.rounded_on_apply

import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains outcome.finding(integer.path, fault, consequence(integer.stored)) if {
	some integer in integers.large
	integers.changed_on_apply(integer)
	fault := sprintf("%s %s becomes %s in a float64", [paths.name(integer.path), integer.digits, integer.stored])
}

# The portable edition cannot see the last digits, so it takes any such integer for one that changes.
findings contains outcome.finding(integer.path, fault, "may change when kubectl apply updates it") if {
	some integer in integers.large
	integers.changed_on_apply(integer)
	not integer.stored
	fault := sprintf("%s is %s, too large to be exact in a float64", [paths.name(integer.path), integer.digits])
}

consequence(stored) := "stored that way when kubectl apply updates it" if {
	bigint.fits(stored, "int64")
} else := "beyond int64, so refused when kubectl apply updates it"
