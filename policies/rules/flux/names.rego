# METADATA
# title: A Kustomization or a HelmRelease must have a name that fits
# description: |
#   Flux labels every object that it applies with its owner's name, and a label's value has at most 63 characters.
# custom:
#   severity: error
#   fix: Shorten the name.
#   partial: true
package fleetvet.rules.flux.names

import data.fleetvet.lib.outcome

findings contains outcome.finding(["metadata", "name"], fault, "Flux applies none of its objects") if {
	input.object.kind in {"Kustomization", "HelmRelease"}
	regex.match(`^(kustomize|helm)\.toolkit\.fluxcd\.io/`, input.object.apiVersion)
	name := input.object.metadata.name
	is_string(name)
	count(name) > 63
	not contains(name, "${")
	fault := sprintf("the name has %d characters, and becomes the value of a label, which has at most 63", [count(name)])
}
