# METADATA
# title: Helm must be able to install what it renders
# description: |
#   `helm install` refuses a file in `crds/` that holds no object, and a release that does not fit the Secret
#   which stores it: the chart's files and its output, compressed, within 1 MiB. `helm template` passes both.
# custom:
#   severity: error
#   fix: Remove the file, or leave it out of the chart with .helmignore.
package fleetvet.rules.helm.install

import data.fleetvet.lib.outcome

findings contains outcome.finding(failure.path, failure.reason, "helm install fails") if {
	failure := input.source.failure
	failure.of == "install"
}
