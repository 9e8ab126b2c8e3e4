# METADATA
# title: Argo CD needs options for some kustomizations
# description: |
#   By default Argo CD's kustomize renders no `helmCharts`, and reads no file outside a kustomization's directory.
#   The ConfigMap `argocd-cm` can allow both. If it is deployed, `argo/build` decides. Otherwise this rule warns,
#   unless some file sets the option, as the values of Argo CD's own chart may.
# custom:
#   severity: warning
#   fix: Add argocd-cm to the input with that option, or switch this rule off if your Argo CD has it.
package fleetvet.rules.argo.build_options

import data.fleetvet.lib.outcome

findings contains outcome.finding(failure.path, failure.reason, "a stock Argo CD syncs nothing of it") if {
	failure := input.source.failure
	failure.of == "argo defaults"
}
