# METADATA
# title: The items of a keyed list in a custom resource must differ
# description: |
#   A list with `x-kubernetes-list-type: set` takes each value once, and one with `map` takes each key once.
# custom:
#   severity: error
#   basis: schema
#   fix: Remove one of the items, or change its key.
package fleetvet.rules.crd.duplicates

import data.fleetvet.lib.crd.faults

findings contains faults.refused(fault, sprintf("%s %s", [faults.name(fault), fault.detail])) if {
	some fault in input.source.schema.duplicate
}
