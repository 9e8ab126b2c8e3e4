# METADATA
# title: A Flux path should be in the repository
# description: |
#   The rule reports the path of a Kustomization, or the chart of a HelmRelease, only if the source is known
#   to be this repository. It is a warning, since another branch may have the path.
# custom:
#   severity: warning
#   fix: Correct the path, which starts at the top of the repository.
package fleetvet.rules.flux.path

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, input.source.failure.reason, "Flux applies nothing of it") if {
	input.source.failure.of == "flux path"
	path := input.source.failure.path
}
