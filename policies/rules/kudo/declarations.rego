# METADATA
# title: A KUDO package must be consistent
# description: |
#   Covers what `kudo package verify` refuses in the declarations: names that are doubled or hold `;` or
#   `,`, a trigger, group or parameter that is used but not declared, an immutable or advanced parameter
#   that can be left without a value, a task's template that does not exist, and a missing `deploy` plan.
# custom:
#   severity: error
#   fix: Declare what is missing, or correct the declaration.
package fleetvet.rules.kudo.declarations

import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains params.refused(parameter.name.path, sprintf("name %s contains %q", [text.show(name), char])) if {
	some parameter in params.parameters
	name := params.word(parameter.name)
	some char in regex.find_n(`[;,]`, name, 1)
}

findings contains params.refused(path, sprintf("parameter %s is declared twice, ignoring case", [text.show(name)])) if {
	some name, places in parameter_names
	some path in array.slice(sort(places), 1, count(places))
}

findings contains params.refused(group.name.path, fault) if {
	some group in params.groups
	contains(params.word(group.name), "/")
	fault := sprintf(`group %s contains "/"`, [text.show(group.name.content)])
}

findings contains params.refused(path, sprintf("group %s is declared twice", [text.show(name)])) if {
	some name, places in group_names
	some path in array.slice(sort(places), 1, count(places))
}

findings contains params.refused(parameter.group.path, absent("group", name, "groups", object.keys(group_names))) if {
	some parameter in params.parameters
	name := params.word(parameter.group)
	name != ""
	not group_names[name]
}

findings contains params.refused(parameter.trigger.path, absent("trigger", name, "the package's plans", plans)) if {
	plans := input.source["package"].plans
	some parameter in params.parameters
	name := params.word(parameter.trigger)
	name != ""
	not name in plans
}

findings contains params.refused(parameter.immutable.path, fault) if {
	some parameter in params.parameters
	parameter.immutable.content == true
	parameter.required.content == false
	not parameter["default"]
	fault := sprintf("%s is immutable, but is not required and has no default", [params.name_of(parameter)])
}

findings contains params.refused(parameter.advanced.path, fault) if {
	some parameter in params.parameters
	parameter.advanced.content == true
	object.get(parameter, ["required", "content"], true) == true
	not parameter["default"]
	fault := sprintf("%s is advanced, so it needs a default or required: false", [params.name_of(parameter)])
}

findings contains params.refused(["parameters"], fault) if {
	input.source.role == "kudo-params"
	some name, places in undeclared
	fault := sprintf("%s uses %s, which is not declared%s", [min(places), text.show(name), spelling.hint(name, declared)])
}

findings contains params.refused(["plans"], "there is no plan named deploy") if {
	plans := object.get(params.operator, ["plans", "content"], {})
	is_object(plans)
	not "deploy" in object.keys(plans)
}

findings contains params.refused(path, absent("template", name, "templates/", templates)) if {
	templates := input.source["package"].templates
	some i, entry in params.operator.tasks.content
	task := params.fields(array.concat(params.operator.tasks.path, [i]), entry, {"kind", "spec"})
	spec := params.fields(task.spec.path, task.spec.content, {"parameterFile", "pod", "resources"})
	some path, name in templates_of(task.kind.content, spec)
	is_string(name)
	not name in templates
}

findings contains params.refused(field.path, absent("template", field.content, "templates/", templates)) if {
	templates := input.source["package"].templates
	field := params.operator.namespaceManifest
	is_string(field.content)
	field.content != ""
	not field.content in templates
}

templates_of("KudoOperator", spec) := {spec.parameterFile.path: spec.parameterFile.content} if {
	spec.parameterFile.content != ""
}

templates_of("Pipe", spec) := {spec.pod.path: spec.pod.content}

templates_of(kind, spec) := {array.concat(spec.resources.path, [i]): name | some i, name in spec.resources.content} if {
	kind in {"Apply", "Delete", "Toggle"}
}

absent(noun, name, where, names) := sprintf("%s %s is not in %s%s", [
	noun,
	text.show(name),
	where,
	spelling.hint(name, names),
])

parameter_names[lower(params.word(parameter.name))] contains parameter.name.path if some parameter in params.parameters

group_names[params.word(group.name)] contains group.name.path if some group in params.groups

declared contains params.word(parameter.name) if some parameter in params.parameters

# A name that YAML changes has its own finding.
declared contains params.spellings[parameter.name.path].text if some parameter in params.parameters

undeclared[use.name] contains place(use) if {
	is_array(object.get(params.top, ["parameters", "content"], []))
	some use in input.source.uses
	not use.indirect
	not use.name in declared
}

place(use) := sprintf("the Toggle task %s", [use["in"]]) if {
	use.how == "toggle"
} else := sprintf("%s:%d", [use["in"], use.line])
