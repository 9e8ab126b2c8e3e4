# Reads the last-applied-configuration annotation of client-side kubectl apply.
package fleetvet.lib.numbers.applied

import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.views

# {path, written, digits} for each integer that was rounded through a float64 when it was applied.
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
