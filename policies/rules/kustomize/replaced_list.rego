# METADATA
# title: A patch should not lose the fields of a list's item
# description: |
#   kustomize merges the lists of built-in kinds by name, but replaces those of a custom resource such as a
#   Fleet. A patch that gives a container only a new image therefore drops its env and resources.
# custom:
#   severity: warning
#   fix: Use a JSON patch or images, or repeat the fields. To drop a field on purpose, set it to null.
#   partial: true
package fleetvet.rules.kustomize.replaced_list

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains outcome.finding(note.path, fault, "kustomize does not merge the lists of a custom resource") if {
	some note in input.source.build.replaced
	some name, fields in note.lost
	fault := sprintf("the patch replaces all of %s, so %q loses %s", [paths.name(note.path), name, concat(", ", fields)])
}
