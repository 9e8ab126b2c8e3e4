# METADATA
# title: A subchart should match the version that its alias asks for
# description: |
#   Helm gives a subchart its alias only if its version is in the dependency's range. Otherwise it installs the
#   subchart under its own name, with no warning.
# custom:
#   severity: warning
#   fix: Run helm dependency update, or correct the version.
package fleetvet.rules.helm.lost_alias

import data.fleetvet.lib.outcome

findings contains outcome.finding(failure.path, failure.reason, "the values under the alias are lost") if {
	failure := input.source.failure
	failure.of == "dependency"
}
