# METADATA
# title: An integer must be the one that was applied
# description: |
#   Client-side `kubectl apply` sends a changed number through a float64, but keeps the author's digits in
#   the last-applied annotation. Where the object holds exactly what a float64 makes of those digits, the
#   rounding has already happened. This shows in the webhook, and in objects read back from a cluster.
# custom:
#   severity: error
#   fix: Apply a number up to 9007199254740991, or use kubectl apply --server-side, which is exact.
#   partial: true
package fleetvet.rules.numbers.already_rounded

import data.fleetvet.lib.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(integer.path, fault, consequence), {"covers": [integer.path]}) if {
	# Other hosts round the object themselves, so there an exact number would look changed.
	input.source.role == "object"
	some integer in integers.large
	written := json.marshal(object.get(last_applied, integer.path, null))
	regex.match(`^-?[0-9]{16,21}$`, written)
	written != integer.digits

	# Any other difference is a later edit, which leaves the annotation behind.
	bigint.via_float64(written) == integer.digits
	fault := sprintf("%s was applied as %s but arrived as %s", [paths.name(integer.path), written, integer.digits])
	consequence := "rounded in a float64 on the way"
}

last_applied := applied if {
	annotation := views.resource.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]
	json.is_valid(annotation)
	applied := json.unmarshal(annotation)
	is_object(applied)
}
