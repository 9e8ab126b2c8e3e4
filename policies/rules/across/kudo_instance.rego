# METADATA
# title: An Instance must fit its OperatorVersion
# description: |
#   KUDO's admission webhook validates each value against the parameter's `value-type`, and against its `enum`
#   as exact text. A required parameter without a default needs a value. The default of an immutable
#   parameter is copied into the Instance, and is checked too.
# custom:
#   severity: error
#   fix: Give a value that the OperatorVersion allows.
package fleetvet.rules.across.kudo_instance

import data.fleetvet.lib.across.kudo_instances
import data.fleetvet.lib.kudo.param_types
import data.fleetvet.lib.text

seeks contains kudo_instances.reference

facts contains kudo_instances.instance

facts contains kudo_instances.operator_version

findings contains kudo_instances.finding(pair, name, sprintf("%s %s %s (%s)", [name, shown, fault, denied])) if {
	some pair in kudo_instances.pairs
	some name, parameter in pair.version.declared
	given := effective(pair, parameter)
	is_string(given)
	given != ""
	fault := why_not(parameter, given)
	shown := text.show(given)
}

findings contains kudo_instances.finding(pair, name, msg) if {
	some pair in kudo_instances.pairs
	not pair.instance.name in kudo_instances.patched
	some name, parameter in pair.version.declared
	parameter.required
	not parameter["default"]
	object.get(pair.instance.given, name, "") in {"", null}
	msg := sprintf("%s is required and has no default (%s)", [name, denied])
}

denied := "KUDO denies the Instance"

effective(pair, parameter) := pair.instance.given[parameter.name] if {
	parameter.name in object.keys(pair.instance.given)
} else := parameter["default"] if {
	parameter.immutable
	not pair.instance.name in kudo_instances.patched
}

why_not(parameter, given) := sprintf("is not of type %s", [type]) if {
	type := parameter["value-type"]
	not param_types.takes_text(type, given)
} else := sprintf("is not in the enum %s", [text.show(parameter.enum)]) if {
	parameter.enum
	not given in parameter.enum
}
