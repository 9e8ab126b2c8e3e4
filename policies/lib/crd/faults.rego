# Wording for what the API server's library, or a JSON schema, holds against a custom resource or a CRD.
package fleetvet.lib.crd.faults

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

# The finding yields to another rule's error at or below its path, since that rule knows the field better.
refused(fault, message) := object.union(outcome.refused(fault.path, message), {"yields": true})

name(fault) := "the object" if {
	fault.path == []
} else := paths.name(fault.path)

# Undefined for a field that is missing.
value(fault) := found if {
	found := object.get(input.object, fault.path, set())
	not is_set(found)
}

# The field's name, followed by its value if that is a scalar.
subject(fault) := sprintf("%s %s", [name(fault), text.show(value(fault))]) if {
	type_name(value(fault)) in {"string", "number", "boolean"}
} else := name(fault)

# "a, b or c", cut short if there are many.
choices(words) := text.either(words) if {
	count(words) <= 12
} else := sprintf("%s or one of %d more", [concat(", ", array.slice(words, 0, 10)), count(words) - 10])
