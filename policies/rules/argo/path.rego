# METADATA
# title: An Application's path should be in the repository
# description: |
#   The path may be in a submodule or outside a sparse checkout, or a parent may patch it. Where it is sure to be
#   missing, `argo/build` reports it instead.
# custom:
#   severity: warning
#   fix: Correct the path, which starts at the top of the repository.
package fleetvet.rules.argo.path

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, input.source.failure.reason, "Argo CD syncs nothing of it") if {
	input.source.failure.of == "argo path"
	path := input.source.failure.path
}
