# The templates inside a kind that the table of shapes does not know.
package fleetvet.lib.templates

import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {path, value} of each map inside a template. The table cannot say where those are, so this alone walks.
parts contains {"path": array.concat(["spec"], steps), "value": value} if {
	views.kind == "UnknownKind"
	not regex.match(`kyverno\.io|gatekeeper\.sh|backstage\.io`, views.resource.apiVersion)
	contains(json.marshal(views.resource.spec), "emplate")

	some steps, value
	walk(views.resource.spec, [steps, value])
	paths.last(steps) in {"metadata", "spec"}
	is_object(value)
	names := concat("/", [step | some step in steps; is_string(step)])
	regex.match(`[Tt]emplate(s|Spec)?/`, names)

	# Whatever is rendered or patched on its way may hold anything.
	not regex.match(`(^|/)(base|forProvider|helm|patch[A-Za-z]*|values[A-Za-z]*)/`, names)
}

# [part, scan] for each Pod spec among them.
scans contains [part, shape.scan({"apiVersion": "v1", "kind": "Pod", "spec": part.value})] if {
	some part in parts
	paths.last(part.path) == "spec"
	is_array(part.value.containers)
}

# Where a path of such a scan lies in the object.
path_in(pod, path) := paths.below(pod, array.slice(path, 1, count(path)))
