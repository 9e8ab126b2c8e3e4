# METADATA
# title: A parameter's keys must be ones that KUDO knows
# description: |
#   KUDO ignores an unknown key in `params.yaml`, so a misspelt `default` leaves the parameter without one.
#   Keys match in any case, so of `default` and `Default` only one counts.
# custom:
#   severity: warning
#   fix: Correct the key, or remove it.
package fleetvet.rules.kudo.unknown_keys

import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(path, fault, "KUDO ignores it"), at_key) if {
	some parameter in params.parameters
	entry := object.get(input.object, parameter.path, {})
	is_object(entry)
	some key, _ in entry
	not lower(key) in known
	path := paths.below(parameter, [key])
	fault := sprintf("unknown key %s%s", [text.show(key), hint(key)])
}

findings contains object.union(outcome.finding(paths.below(parameter, [key]), fault, "KUDO ignores it"), at_key) if {
	some parameter in params.parameters
	some field in object.filter(parameter, params.parameter_keys)
	some key, _ in object.get(input.object, parameter.path, {})
	key != paths.last(field.path)
	lower(key) == lower(paths.last(field.path))
	fault := sprintf("key %s is also given as %s", [text.show(key), text.show(paths.last(field.path))])
}

at_key := {"key": true}

known contains lower(key) if some key in params.parameter_keys

hint(key) := `; here it is "type"` if {
	key == "value-type"
} else := spelling.hint(key, params.parameter_keys)
