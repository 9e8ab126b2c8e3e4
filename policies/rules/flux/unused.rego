# METADATA
# title: Flux should use what it is given
# description: |
#   Flux skips a patch whose target selects no object. A Kustomization's patches never see what a HelmRelease's chart
#   prints; those belong under `postRenderers`. Flux also drops an unknown key of the kustomization at its `path`.
# custom:
#   severity: warning
#   fix: Correct the name, or remove the entry.
package fleetvet.rules.flux.unused

import data.fleetvet.lib.outcome

findings contains outcome.finding(note.path, note.reason, "the patch is not applied") if {
	note := input.source.gitops.unmatched
}

findings contains object.union(outcome.finding(refused.path, fault, "Flux drops it"), {"key": true}) if {
	refused := input.source.build.tolerated
	some match in regex.find_all_string_submatch_n(`unknown field (".*")`, refused.reason, 1)
	fault := sprintf("a kustomization has no field %s here", [match[1]])
}
