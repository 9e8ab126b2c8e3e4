# METADATA
# title: A Flux path should be in the repository
# description: |
#   The path of a Kustomization, or the chart of a HelmRelease, may be in a submodule, or no git remote confirms that
#   the source is this repository. Where it is sure to be missing, `flux/build` reports it instead.
# custom:
#   severity: warning
#   fix: Correct the path, which starts at the top of the repository.
package fleetvet.rules.flux.path

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, input.source.failure.reason, "Flux applies nothing of it") if {
	input.source.failure.of == "flux path"
	path := input.source.failure.path
}
