# METADATA
# title: A variable that Flux substitutes should be set
# description: |
#   Flux replaces every `${NAME}` in a Kustomization's objects. One that has neither a value nor a default
#   becomes empty, or stops the build under strict substitution, which is the default from kustomize-controller
#   1.9. Where the repository installs such a controller, `flux/strict-variable` reports it instead.
#   The rule is silent where a ConfigMap or a Secret that is not in the input may set it.
# related_resources:
#   - https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution
# custom:
#   severity: warning
#   fix: Set it under postBuild, give it a default as in ${NAME:=value}, or write $${NAME} if it is not meant for Flux.
#   partial: true
package fleetvet.rules.flux.unset_variable

import data.fleetvet.lib.gitops.variables

findings contains variables.finding(note, variables.unset(note), consequence) if {
	not input.source.gitops.strict
	some note in input.source.gitops.substitutions
	consequence := "Flux leaves it empty, or in strict mode stops the build"
}
