# METADATA
# title: A parameter's type must be one that KUDO knows
# description: |
#   KUDO has `string`, `integer`, `number`, `boolean`, `array` and `map`. It silently accepts any other word,
#   such as `long` or `list`: it then checks no value, and templates get text.
# custom:
#   severity: warning
#   fix: Use one of KUDO's types, or none.
package fleetvet.rules.kudo.unknown_type

import data.fleetvet.lib.kudo.param_types
import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(parameter.type.path, type) if {
	some parameter in params.parameters
	type := params.word(parameter.type)
	is_unknown(type)
}

findings contains finding(paths.below(parameter, ["value-type"]), type) if {
	some parameter in views.nodes.KudoParameter
	type := parameter.value["value-type"]
	is_unknown(type)
}

is_unknown(type) if {
	type != ""
	not param_types.wanted[type]
}

finding(path, type) := outcome.finding(path, fault, "KUDO checks no value against it") if {
	fault := sprintf("type %s does not exist%s", [text.show(type), hint(type)])
}

hint(type) := sprintf("; did you mean %q?", [elsewhere[lower(type)]]) if {
	elsewhere[lower(type)]
} else := spelling.hint(type, object.keys(param_types.wanted))

elsewhere := {
	"dict": "map",
	"double": "number",
	"float": "number",
	"int32": "integer",
	"int64": "integer",
	"list": "array",
	"long": "integer",
	"object": "map",
}
