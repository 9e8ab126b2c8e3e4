# METADATA
# title: An Application's path should be in the repository
# description: |
#   The rule reports a path only if `repoURL` is one of the git remotes. It is a warning, since another branch
#   may have the path.
# custom:
#   severity: warning
#   fix: Correct the path, which starts at the top of the repository.
package fleetvet.rules.argo.path

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, input.source.failure.reason, "Argo CD syncs nothing of it") if {
	input.source.failure.of == "argo path"
	path := input.source.failure.path
}
