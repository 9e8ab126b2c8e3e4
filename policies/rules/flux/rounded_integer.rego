# METADATA
# title: An integer must survive Flux's substitution
# description: |
#   Once a Kustomization has a variable, Flux reads each of its objects back through a float64, also those that
#   use none. An integer beyond 2^53 is then applied with other digits.
# custom:
#   severity: error
#   fix: "Annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled, or use a number up to 2^53."
#   partial: true
package fleetvet.rules.flux.rounded_integer

import data.fleetvet.lib.outcome

findings contains object.union(outcome.finding(note.path, fault, consequence), {"covers": [note.path]}) if {
	some note in input.source.gitops.rounded
	fault := sprintf("%s is beyond 2^53, and Flux's substitution reads it as a float64", [note.written])
	consequence := sprintf("Flux applies %s", [note.built])
}
