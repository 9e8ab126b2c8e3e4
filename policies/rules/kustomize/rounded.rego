# METADATA
# title: An integer must survive kustomize
# description: |
#   A JSON patch makes kustomize pass every number of its target through a float64, also those that the
#   patch does not name. The cluster then gets other digits, even with server-side apply. A strategic merge
#   patch keeps them.
# custom:
#   severity: error
#   fix: Use a number up to 9007199254740991, or change this object only with strategic merge patches.
#   partial: true
package fleetvet.rules.kustomize.rounded

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains object.union(outcome.finding(note.path, fault, consequence), {"covers": [note.path]}) if {
	# The bounds in a schema are floats anyway.
	input.object.kind != "CustomResourceDefinition"
	some note in input.source.build.rounded
	fault := sprintf("%s %s is built as %s", [paths.name(note.path), note.written, note.built])
}

consequence := "a JSON patch makes kustomize round every number of its target"
