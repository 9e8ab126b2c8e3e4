# METADATA
# title: A key must not be given twice
# description: |
#   kubectl keeps the last value and drops the first without a word. Stricter tools, such as kustomize
#   and Flux, refuse the file.
# custom:
#   severity: error
#   fix: Remove one of the two, or merge their values.
#   partial: true
package fleetvet.rules.yaml.duplicate_keys

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(duplicate.path, fault, "the first value is lost"), {"key": true}) if {
	some duplicate in input.source.duplicates
	fault := sprintf("key %s is given twice%s", [text.show(paths.last(duplicate.path)), first(duplicate)])
}

# The lines of rendered text are not the template's.
first(duplicate) := sprintf(", first on line %d", [duplicate.line]) if {
	not input.source.rendered
} else := ""
