# Says which builds the input shows in full. An operator may make or read any object because of its custom resource.
package fleetvet.lib.across.opaque

import data.fleetvet.lib.across.references
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.views

# What a rule adds to its seeks, where it seeks anything else.
sought := {"kind": "Opaque", "optional": true}

# What a rule adds to its seeks and to its facts.
offer := {"kind": "Opaque", "name": "", "offered": true} if fact

fact := {"kind": "Opaque", "of": views.resource.kind} if {
	input.source.scoped
	is_opaque
}

is_opaque if views.resource.kind in {"Application", "ApplicationSet", "Kustomization"}

is_opaque if {
	views.kind == "UnknownKind"
	not references.in_objects[views.resource.kind]
	not references.makers[views.resource.kind]
	not views.resource.kind in references.inert
	not kinds.is_built_in_group(kinds.group)
}

# The rest is evaluated across objects.

builds := {object.get(item, "build", item.scope) | some item in input.objects; item.facts.kind == "Opaque"}

present := {item.facts.of | some item in input.objects; item.facts.kind == "Opaque"}

# Nothing of the object's build is left out, unrendered or up to an operator.
is_closed(one) if {
	input.objects[one.object].whole_build
	not one.build in builds
}
