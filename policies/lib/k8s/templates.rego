# The templates inside a kind that the table of shapes does not know.
package fleetvet.lib.k8s.templates

import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {path, value} of each map inside a template. The table cannot locate them, so this is the only rule that uses walk.
parts contains {"path": array.concat(["spec"], steps), "value": value} if {
	not regex.match(`kyverno\.io|gatekeeper\.sh|backstage\.io`, views.resource.apiVersion)
	some spec in views.nodes.TemplatedSpec

	# The twin of shape.scan lists every spec, and this costs less than the walk.
	contains(json.marshal(spec.value), "emplate")

	some steps, value
	walk(spec.value, [steps, value])
	paths.last(steps) in {"metadata", "spec"}
	is_object(value)
	names := concat("/", [step | some step in steps; is_string(step)])
	regex.match(`[Tt]emplate(s|Spec)?/`, names)

	# Skip values that are rendered or patched later, since they may hold anything.
	not regex.match(`(^|/)(base|forProvider|helm|patch[A-Za-z]*|values[A-Za-z]*)/`, names)
}

# [part, scan] for each Pod spec among them.
scans contains [part, shape.scan({"apiVersion": "v1", "kind": "Pod", "spec": part.value})] if {
	some part in parts
	paths.last(part.path) == "spec"
	is_array(part.value.containers)
}

# Converts a path in one of those scans to a path in the object.
path_in(pod, path) := paths.below(pod, array.slice(path, 1, count(path)))
