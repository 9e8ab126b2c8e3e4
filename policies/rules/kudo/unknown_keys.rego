# METADATA
# title: A parameter's keys must be ones that KUDO knows
# description: |
#   KUDO ignores an unknown key in `params.yaml`, so a misspelt `default` leaves the parameter without one.
# custom:
#   severity: warning
#   fix: Correct the key, or remove it.
package fleetvet.rules.kudo.unknown_keys

import data.fleetvet.lib.kudo
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(path, fault, "KUDO ignores it"), {"key": true}) if {
	some parameter in kudo.parameters
	entry := object.get(input.object, parameter.path, {})
	is_object(entry)
	some key, _ in entry
	not lower(key) in known
	path := paths.below(parameter, [key])
	fault := sprintf("unknown key %s%s", [text.show(key), hint(key)])
}

known contains lower(key) if some key in kudo.parameter_keys

hint(key) := `; here it is "type"` if {
	key == "value-type"
} else := spelling.hint(key, kudo.parameter_keys)
