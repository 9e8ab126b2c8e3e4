# Pairs each Instance with its OperatorVersion, for the rules across objects.
package fleetvet.lib.across.kudo_instances

import data.fleetvet.lib.views

# What an Instance seeks. The name is "" if it gives none, as a patch may.
reference := {"kind": "OperatorVersion", "name": name} if {
	views.kind == "Instance"
	name := object.get(views.resource, ["spec", "operatorVersion", "name"], "")
}

# The facts of an Instance.
instance := {
	"kind": "Instance",
	"name": object.get(views.resource, ["metadata", "name"], ""),
	"partial": object.get(input.source, "partial", false),
	"version": [object.get(views.resource, ["spec", "operatorVersion", "namespace"], namespace), reference.name],
	"given": given,
} if {
	views.kind == "Instance"
	namespace := object.get(views.resource, ["metadata", "namespace"], "")
}

default given := {}

# Read the parameters as written, so that a value of the wrong type does not also count as missing.
given := input.object.spec.parameters if is_object(input.object.spec.parameters)

# The facts of an OperatorVersion.
operator_version := {
	"kind": "OperatorVersion",
	"version": [object.get(views.resource, ["metadata", "namespace"], ""), views.resource.metadata.name],
	"declared": {parameter.name: object.remove(parameter, ["description", "displayName"]) | some parameter in declared},
	"conditions": {use.name: true | some use in input.source.uses; use.how == "condition"},
} if {
	views.kind == "OperatorVersion"
	not input.source.partial
}

# If two parameters share a name, either will do.
declared contains min(same_name) if some same_name in parameters_named

parameters_named[parameter.value.name] contains parameter.value if some parameter in views.nodes.KudoParameter

# {object, instance, version}. An Instance is skipped if two different OperatorVersions have the name that it gives.
pairs contains {"object": i, "instance": entry.facts, "version": version} if {
	some i, entry in input.objects
	entry.facts.kind == "Instance"
	count(versions[entry.facts.version]) == 1
	some version in versions[entry.facts.version]
}

versions[entry.facts.version] contains entry.facts if {
	some entry in input.objects
	entry.facts.kind == "OperatorVersion"
}

# The names of Instances that a kustomize patch may add parameters to.
patched contains entry.facts.name if {
	some entry in input.objects
	entry.facts.kind == "Instance"
	entry.facts.partial
}

finding(pair, name, msg) := {"object": pair.object, "path": ["spec", "parameters", name], "msg": msg}
