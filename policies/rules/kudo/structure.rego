# METADATA
# title: KUDO must be able to load the package
# description: |
#   `params.yaml` and `operator.yaml` take no other `apiVersion` than `kudo.dev/v1beta1`. A field of the
#   wrong type, such as `required: "true"` in quotes, stops the load.
# custom:
#   severity: error
#   fix: Give the field a value of its type.
package fleetvet.rules.kudo.structure

import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains params.refused(field.path, fault) if {
	some field in api_versions
	not field.content in {"", "kudo.dev/v1beta1"}
	fault := sprintf("apiVersion %s is not kudo.dev/v1beta1", [text.show(field.content)])
}

findings contains wrong(field, "a list") if {
	some field in lists
	not is_array(field.content)
}

findings contains wrong({"path": array.concat(field.path, [i]), "content": entry}, "a map") if {
	some field in sections
	is_array(field.content)
	some i, entry in field.content
	not type_name(entry) in {"null", "object"}
}

findings contains wrong({"path": [], "content": input.object}, "a map") if {
	input.source.role == "kudo-params"
	not type_name(input.object) in {"null", "object"}
}

findings contains wrong(field, "true or false, without quotes") if {
	some parameter in params.parameters
	some field in object.filter(parameter, ["advanced", "immutable", "required"])
	not is_boolean(field.content)
}

findings contains wrong(field, "text") if {
	some parameter in params.parameters
	some field in object.filter(parameter, ["description", "displayName", "group", "hint", "name", "trigger", "type"])
	type_name(field.content) in {"array", "object"}
}

api_versions contains params.top.apiVersion

api_versions contains params.operator.apiVersion

sections := object.filter(params.top, ["groups", "parameters"])

lists contains field if some field in sections

lists contains parameter.enum if some parameter in params.parameters

wrong(field, wanted) := params.refused(field.path, sprintf("%s must be %s, but is %s", [
	noun(field.path),
	wanted,
	text.show(field.content),
]))

noun(path) := paths.name(path) if {
	path != []
} else := "the file"
