# METADATA
# title: An object must pass server-side apply, where its tool uses that
# description: |
#   Flux applies server-side, and so does Argo CD with `ServerSideApply=true`. That needs a name, and refuses
#   two items with one key in a list, such as two variables of one name or two ports with one number and protocol.
# custom:
#   severity: error
#   fix: Remove one of the two.
package fleetvet.rules.apply.server_side

import data.fleetvet.lib.k8s.server_side
import data.fleetvet.lib.outcome

findings contains object.union(refused(repeat.path, repeat.fault), {"covers": [repeat.path]}) if {
	input.source.applied.method == "server-side"
	some repeat in (server_side.repeats | server_side.repeated_variables)
}

# Argo CD gives a hook its name, and argo/hooks reports the rest.
findings contains object.union(refused(["metadata", "generateName"], "the object has no name"), advice) if {
	input.source.applied.method == "server-side"
	input.source.applied.tool != "argo"
	server_side.lacks_name
}

advice := {"fix": "Give it a name."}

refused(path, fault) := outcome.finding(path, fault, "refused by server-side apply")
