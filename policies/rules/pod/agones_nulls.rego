# METADATA
# title: A Pod template must give the fields that Agones would write as null
# description: |
#   Agones' mutating webhook reads a new Fleet or GameServer into Go types and writes it back. A few fields
#   that are optional in a Pod come back as `null` when they were left out, and Agones' own CRD refuses that.
# custom:
#   severity: error
#   fix: Give the field, even if it is empty.
package fleetvet.rules.pod.agones_nulls

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(paths.below(node, [field]), fault, consequence), {"fix": fix}) if {
	pods.by_agones
	some type, [field, empty] in written_as_null
	some node in views.nodes[type]
	not field in object.keys(node.value)
	not pods.has_malformed_field(node)
	fault := sprintf("%s is missing, so Agones writes it as null, which its CRD does not allow", [field])
	fix := sprintf("Add `%s: %s`.", [field, empty])
}

# The optional pointers and lists of k8s.io/api that lack "omitempty", each with its empty value.
# A Go test derives the same list.
written_as_null := {
	"GRPCAction": ["service", `""`],
	"ProjectedVolumeSource": ["sources", "[]"],
	"TypedLocalObjectReference": ["apiGroup", `""`],
	"TypedObjectReference": ["apiGroup", `""`],
}

default consequence := "refused on apply"

# Agones does not rewrite a set, but it rewrites the GameServers that it makes from one.
consequence := outcome.admitted_then("each of its GameServers is refused") if {
	views.kind == "GameServerSet"
}
