# METADATA
# title: A custom resource must have the fields that its schema requires
# description: |
#   A null counts as missing unless the field is nullable. A field with a default is never missing.
# custom:
#   severity: error
#   basis: schema
#   fix: Add the field.
package fleetvet.rules.crd.required

import data.fleetvet.lib.crd.faults

findings contains faults.refused(fault, sprintf("%s is required", [faults.name(fault)])) if {
	some fault in input.source.schema.required
}
