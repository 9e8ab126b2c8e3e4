# METADATA
# title: Argo CD must be able to make an Application's objects
# description: |
#   Argo CD stops at a missing file of values, at options for a tool that the directory is not written for, and
#   at a template or a generator of an ApplicationSet that fails.
# custom:
#   severity: error
#   fix: Correct the value. If it names a missing file, add the file.
package fleetvet.rules.argo.build

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, input.source.failure.reason, "Argo CD syncs nothing of it") if {
	input.source.failure.of == "argo build"
	path := input.source.failure.path
}
