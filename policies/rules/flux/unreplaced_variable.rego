# METADATA
# title: A Flux variable needs a postBuild
# description: |
#   A Kustomization that sets no variable replaces nothing, not even `${NAME:=default}`. The rule reports a name that
#   another Kustomization of the cluster sets, and a single word with such a default.
# custom:
#   severity: warning
#   fix: "Add postBuild, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled."
package fleetvet.rules.flux.unreplaced_variable

import data.fleetvet.lib.outcome

findings contains outcome.finding(note.path, note.reason, "Flux applies the text as it is") if {
	note := input.source.gitops.unreplaced
}
