# METADATA
# title: A template must not test the text "false" with if
# description: |
#   Every parameter but an array or a map reaches templates as text, even under `type: boolean`, and `if`
#   and `with` take any text but the empty one as true.
# custom:
#   severity: warning
#   fix: Compare the text, as in if eq .Params.NAME "true".
package fleetvet.rules.kudo.always_true

import data.fleetvet.lib.kudo.param_values
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(item.path, item.name, param_values.written(item), places) if {
	some item in param_values.items
	item.noun == "default"
	item.content in {false, "false", "False", "FALSE"}
	not item.type in {"array", "map"}
	places := tests[item.name]
}

findings contains finding(paths.below(parameter, ["default"]), parameter.value.name, written, places) if {
	some parameter in views.nodes.KudoParameter
	lower(parameter.value["default"]) == "false"
	written := text.show(parameter.value["default"])
	places := tests[parameter.value.name]
}

tests[use.name] contains sprintf("line %d of %s", [use.line, use["in"]]) if {
	some use in input.source.uses
	use.how == "condition"
}

finding(path, name, written, places) := outcome.finding(path, fault, "templates get text, so it counts as true") if {
	fault := sprintf("%s is %s, and %s tests it as a condition", [name, written, min(places)])
}
