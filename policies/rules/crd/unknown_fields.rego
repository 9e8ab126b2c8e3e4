# METADATA
# title: A custom resource may have only the fields of its schema
# description: |
#   The API server prunes a field that the CRD does not list. kubectl's strict validation refuses the object, and
#   other clients silently lose the field. The fields of a CRD itself are checked in the same way.
# custom:
#   severity: error
#   basis: schema
#   fix: Correct the name, move the field, or remove it.
package fleetvet.rules.crd.unknown_fields

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(fault.path, message, consequence), details) if {
	some fault in input.source.schema.unknown
	message := sprintf("unknown field %s%s", [text.show(paths.last(fault.path)), advice(fault)])
	details := {"key": true, "covers": array.concat([fault.path], meant_paths(fault))}
}

consequence := "refused on apply, or dropped if validation is not strict"

advice(fault) := "; it belongs at the top level" if {
	fault.home == []
} else := sprintf("; it belongs under %s", [paths.field(fault.home)]) if {
	fault.home
} else := spelling.hint(paths.last(fault.path), object.get(fault, "known", []))

# The same mistake leaves the intended field missing.
meant_paths(fault) := [path] if {
	path := meant_path(fault)
	object.get(input.object, path, null) == null
} else := []

meant_path(fault) := array.concat(fault.home, [paths.last(fault.path)]) if {
	fault.home
} else := array.concat(paths.parent(fault.path), [spelling.nearest(paths.last(fault.path), fault.known)])
