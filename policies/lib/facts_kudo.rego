package fleetvet.lib.facts

import data.fleetvet.lib.views

kept := {
	"kind": "Instance",
	"name": object.get(views.resource, ["metadata", "name"], ""),
	"partial": object.get(input.source, "partial", false),
	"version": [
		object.get(reference, "namespace", object.get(views.resource, ["metadata", "namespace"], "")),
		object.get(reference, "name", ""),
	],
	"given": kudo_given,
} if {
	views.kind == "Instance"
	reference := object.get(views.resource, ["spec", "operatorVersion"], {})
}

kept := {
	"kind": "OperatorVersion",
	"version": [object.get(views.resource, ["metadata", "namespace"], ""), views.resource.metadata.name],
	"declared": {parameter.name: object.remove(parameter, ["description", "displayName"]) |
		some parameter in kudo_declared
	},
	"conditions": {use.name: true | some use in input.source.uses; use.how == "condition"},
} if {
	views.kind == "OperatorVersion"
	not input.source.partial
}

default kudo_given := {}

# As written, so that a value of the wrong type does not also count as missing.
kudo_given := input.object.spec.parameters if is_object(input.object.spec.parameters)

# Of two parameters with one name, any will do.
kudo_declared contains min(namesakes) if some namesakes in kudo_namesakes

kudo_namesakes[parameter.value.name] contains parameter.value if some parameter in views.nodes.KudoParameter
