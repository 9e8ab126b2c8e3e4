# METADATA
# title: A variable must be set under strict substitution
# description: |
#   From 1.9, and earlier with the feature gate `StrictPostBuildSubstitutions`, kustomize-controller stops at a
#   variable that has neither a value nor a default. The rule runs where the repository installs such a controller
#   in `flux-system`.
# custom:
#   severity: error
#   fix: Set it under postBuild, give it a default as in ${NAME:=value}, or write $${NAME} if it is not meant for Flux.
#   partial: true
package fleetvet.rules.flux.strict_variable

import data.fleetvet.lib.gitops.variables

findings contains variables.finding(note, variables.unset(note), "this cluster's Flux stops the build") if {
	input.source.gitops.strict
	some note in input.source.gitops.substitutions
}
