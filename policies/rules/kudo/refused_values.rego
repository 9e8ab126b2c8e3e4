# METADATA
# title: A default must fit its type and its enum
# description: |
#   `kudo package verify` and `package create` validate each default and enum entry against the parameter's
#   `type`, and the default against the `enum`. Every unquoted number is a float to them, so `type: integer`
#   refuses even `3`.
# custom:
#   severity: error
#   fix: Give a value of the type, or change the type.
package fleetvet.rules.kudo.refused_values

import data.fleetvet.lib.kudo.param_types
import data.fleetvet.lib.kudo.param_values
import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome

findings contains object.union(params.refused(item.path, fault), param_values.quote_fix(item)) if {
	some item in param_values.items
	param_values.is_refused(item)
	fault := sprintf("%s%s, but type %s takes only %s", [
		param_values.subject(item),
		read_as(item),
		item.type,
		param_types.wanted[item.type],
	])
}

findings contains object.union(params.refused(item.path, fault), unlisted(item)) if {
	some item in param_values.items
	param_values.is_unlisted(item)
	fault := sprintf("%s is not in its enum", [param_values.subject(item)])
}

findings contains params.refused(item.path, fault) if {
	some item in param_values.items
	item.noun == "default"
	item.parameter in param_values.listed
	not param_values.is_refused(item)
	kind := {"array": "a list", "object": "a map"}[type_name(item.content)]
	fault := sprintf("the default of %s is %s, and it has an enum", [item.name, kind])
}

findings contains params.refused(parameter.enum.path, fault) if {
	some parameter in params.parameters
	parameter.enum.content == []
	fault := sprintf("the enum of %s is empty", [params.name_of(parameter)])
}

findings contains outcome.finding(array.concat(parameter.enum.path, [i]), fault, "KUDO crashes on it") if {
	some parameter in params.parameters
	is_array(parameter.enum.content)
	some i, null in parameter.enum.content
	fault := sprintf("the enum of %s has a null entry", [params.name_of(parameter)])
}

findings contains outcome.finding([name], sprintf("%s is rendered as null", [name]), "KUDO refuses the file") if {
	input.source.role == "kudo-parameter-file"
	is_object(input.object)
	some name, null in input.object
}

read_as(item) := sprintf(" is read as the float %s", [params.spellings[item.path].printed]) if {
	is_number(item.content)
} else := sprintf(" is %s", [nouns[type_name(item.content)]])

nouns := {"array": "a list", "boolean": "read as a boolean", "object": "a map", "string": "text"}

unlisted(item) := {"quote": true, "fix": "The enum has it as a string: put it in quotes."} if {
	some entry in param_values.entries[item.parameter]
	param_values.when_quoted(entry) == params.spellings[item.path].text
} else := {"fix": "Use one of the entries. To KUDO, 1 and \"1\" differ."}
