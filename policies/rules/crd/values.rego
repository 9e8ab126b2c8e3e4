# METADATA
# title: A value in a custom resource must be within its schema's limits
# description: |
#   These are enums, bounds, lengths, patterns, formats, the alternatives of `anyOf` and `oneOf`, and the counts
#   that a scale subresource reads.
# custom:
#   severity: error
#   basis: schema
#   fix: Use a value that the schema allows.
package fleetvet.rules.crd.values

import data.fleetvet.lib.crd.faults
import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains finding(fault, sprintf("%s %s", [faults.subject(fault), complaint(fault)])) if {
	some fault in input.source.schema.value
}

findings contains finding(fault, sprintf("%s %s%s", [faults.subject(fault), fault.detail, fields(fault)])) if {
	some fault in input.source.schema.alternatives
}

# A fault of a whole map or list is another than those that other rules find inside it.
finding(fault, message) := outcome.refused(fault.path, message) if {
	type_name(faults.value(fault)) in {"array", "object"}
} else := faults.refused(fault, message)

complaint(fault) := sprintf("is not %s%s", [faults.choices(fault.known), hint(fault)]) if {
	fault.known
} else := fault.detail

hint(fault) := spelling.hint(faults.value(fault), fault.known) if {
	is_string(faults.value(fault))
} else := ""

fields(fault) := sprintf(", which ask for %s", [text.either(fault.known)]) if {
	fault.known
} else := ""
