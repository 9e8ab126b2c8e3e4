# What client-side apply refuses, although the object is valid.
package fleetvet.lib.k8s.client_side

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

# The finding for an object that does not fit into the annotation which holds its last applied form.
too_large := outcome.finding(largest_part, fault, "refused by client-side apply") if {
	input.source.large

	views.kind != ""
	not pods.was_decoded
	not regex.match(`(ServerSideApply|Replace)=true`, object.get(annotations, "argocd.argoproj.io/sync-options", ""))

	# Annotations that are too large by themselves have their own finding.
	own := size_of(annotations)
	own <= limit
	not has_full_template

	size := (own + count(last_applied)) + (bytes(json.marshal(as_stored)) + 1)
	size > limit
	fault := sprintf("with the object's JSON, its annotations total %d bytes; the limit is %d", [size, limit])
}

limit := 262144

last_applied := "kubectl.kubernetes.io/last-applied-configuration"

annotations := object.remove(object.get(views.resource, ["metadata", "annotations"], {}), [last_applied])

as_stored := object.union(
	json.remove(input.object, [["metadata", "annotations", last_applied]]),
	{"metadata": {"annotations": {}}},
)

# With what controllers add, these annotations exceed the limit however the object is applied.
has_full_template if {
	some nested in views.nodes.Annotations
	nested.path[0] != "metadata"
	size_of(nested.value) > limit - 256
}

size_of(entries) := bytes(concat("", [concat("", [key, value]) | some key, value in entries]))

bytes(string) := count(hex.encode(string)) / 2

largest_part := [field, largest(input.object[field])] if {
	field := largest(input.object)
	field in {"data", "binaryData", "stringData"}
	is_object(input.object[field])
} else := [largest(input.object)]

largest(map) := max({[count(json.marshal(value)), key] | some key, value in map})[1]
