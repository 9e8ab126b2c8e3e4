# What client-side kubectl apply was given, which it keeps in an annotation.
package fleetvet.lib.applied

import data.fleetvet.lib.integers
import data.fleetvet.lib.views

# {path, written, digits} for each integer that is what a float64 makes of the author's.
rounded contains {"path": integer.path, "written": written, "digits": integer.digits} if {
	some integer in integers.large
	written := json.marshal(object.get(last_applied, integer.path, null))
	regex.match(`^-?[0-9]{16,21}$`, written)
	written != integer.digits

	# Any other difference is a later edit, which leaves the annotation behind.
	bigint.via_float64(written) == integer.digits
}

last_applied := document if {
	annotation := views.resource.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]
	json.is_valid(annotation)
	document := json.unmarshal(annotation)
	is_object(document)
}
