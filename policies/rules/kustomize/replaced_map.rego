# METADATA
# title: A patch's add should not lose the keys of a map
# description: |
#   In a JSON patch, `add` at a key that exists replaces its value. The rule reports a map whose keys are lost that
#   way, unless the new one repeats some of them.
# custom:
#   severity: warning
#   fix: Add each key by its own path, as in /data/region. If the map is meant to go, use replace.
#   partial: true
package fleetvet.rules.kustomize.replaced_map

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains outcome.finding(note.path, fault, "add does not merge") if {
	some note in input.source.build.overwritten
	fault := sprintf("the patch replaces all of %s, which loses %s", [paths.field(note.path), concat(", ", note.lost)])
}
