# METADATA
# title: A key must not be given twice
# description: |
#   kubectl keeps the last value and silently drops the first. Stricter tools, such as kustomize
#   and Flux, refuse the file even if the two values are the same.
# custom:
#   severity: error
#   fix: Remove one of the two, or merge their values.
#   partial: true
#   written: true
package fleetvet.rules.yaml.duplicate_keys

import data.fleetvet.lib.yaml.duplicates

findings contains duplicates.finding(duplicate, consequence(duplicate)) if {
	some duplicate in input.source.duplicates
	not duplicates.is_harmless(duplicate)
}

consequence(duplicate) := "strict readers, such as kustomize and Flux, refuse the file" if {
	duplicate.same
} else := "the first value is lost"
