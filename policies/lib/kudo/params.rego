# A KUDO package's params.yaml, as KUDO reads it.
package fleetvet.lib.kudo.params

import data.fleetvet.lib.outcome

parameter_keys := {
	"advanced", "default", "description", "displayName", "enum", "group",
	"hint", "immutable", "name", "required", "trigger", "type",
}

operator_keys := {
	"apiVersion", "appVersion", "kubernetesVersion", "kudoVersion", "name",
	"namespaceManifest", "operatorVersion", "plans", "tasks",
}

refused(path, fault) := outcome.finding(path, fault, "KUDO refuses the package")

# {name: {path, content}} for those of the names that a map gives. Keys match in any case, and a null is absent.
fields(path, entry, names) := {name: {"path": array.concat(path, [key]), "content": entry[key]} |
	is_object(entry)
	some name in names
	key := max({written | some written, _ in entry; lower(written) == lower(name)})
	entry[key] != null
}

top := fields([], input.object, {"apiVersion", "groups", "parameters"}) if input.source.role == "kudo-params"

operator := fields([], input.object, operator_keys) if input.source.role == "kudo-operator"

# The fields of each parameter, with the path of its entry.
parameters contains object.union(fields(path, entry, parameter_keys), {"path": path}) if {
	is_array(top.parameters.content)
	some i, entry in top.parameters.content
	path := array.concat(top.parameters.path, [i])
}

groups contains object.union(fields(path, entry, {"name"}), {"path": path}) if {
	is_array(top.groups.content)
	some i, entry in top.groups.content
	path := array.concat(top.groups.path, [i])
}

# spellings[path] is {text, printed, keeps} for a number or a boolean.
spellings[spelling.path] := spelling if some spelling in input.source.spellings

# The value of a KUDO string field, which also accepts a number or a boolean.
word(field) := field.content if is_string(field.content)

word(field) := spellings[field.path].keeps

name_of(parameter) := word(parameter.name) if {
	word(parameter.name)
} else := "a nameless parameter"

type_of(parameter) := word(parameter.type) if {
	word(parameter.type)
} else := ""

# uses[how][name] holds the templates or tasks that use a parameter in that way.
uses[use.how][use.name] contains use["in"] if some use in input.source.uses
