# METADATA
# title: An integer must be the one that was applied
# description: |
#   Client-side `kubectl apply` sends a changed number through a float64, but keeps the author's digits in
#   the last-applied annotation. Where the object holds exactly what a float64 makes of those digits, the
#   rounding has already happened. This shows in the webhook, and in objects read back from a cluster.
# custom:
#   severity: error
#   fix: Apply a number up to 9007199254740991, which is exact everywhere.
#   partial: true
package fleetvet.rules.numbers.already_rounded

import data.fleetvet.lib.numbers.applied
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains object.union(outcome.finding(number.path, fault, consequence), {"covers": [number.path]}) if {
	# Other hosts round the object themselves, so there an exact number would look changed.
	input.source.role == "object"
	some number in applied.rounded
	fault := sprintf("%s was applied as %s but arrived as %s", [paths.name(number.path), number.written, number.digits])
	consequence := "rounded in a float64 on the way"
}
