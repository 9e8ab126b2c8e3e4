# METADATA
# title: The default of a map parameter should be a map
# description: |
#   A string that holds a YAML map passes KUDO's check, but reaches the templates as a string.
# custom:
#   severity: warning
#   fix: Write the default as a map, without quotes or a block indicator.
package fleetvet.rules.kudo.text_for_map

import data.fleetvet.lib.kudo.param_types
import data.fleetvet.lib.kudo.param_values
import data.fleetvet.lib.outcome

findings contains outcome.finding(item.path, fault, "templates get the text, and fail on any field of it") if {
	# A template that does fail is reported instead.
	object.get(input.source, ["package", "renders"], true)

	some item in param_values.items
	item.noun == "default"
	item.type == "map"
	is_string(item.content)
	param_types.yaml_type(item.content) == "object"
	fault := sprintf("the default of %s is text, not a map", [item.name])
}
