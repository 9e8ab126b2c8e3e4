# METADATA
# title: targetNamespace should not rename a Namespace to one that is there already
# description: |
#   Like kustomize's `namespace`, it also renames each Namespace of the build. The Namespace that the directory is
#   named after is then never made, and the Kustomization takes over its own or one of the system's, which it may prune.
# custom:
#   severity: warning
#   fix: Set targetNamespace to the Namespace's name, or deploy the Namespace with another Kustomization.
package fleetvet.rules.flux.renamed_namespace

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.finding(["spec", "targetNamespace"], fault, consequence) if {
	renamed := input.source.gitops.renamed
	renamed.to in {renamed.home, "default", "flux-system", "kube-system"}

	# Any other name is a placeholder that is meant to be replaced.
	renamed.from in split(renamed.path, "/")
	fault := sprintf("targetNamespace renames the Namespace %s to %s", [text.show(renamed.from), text.show(renamed.to)])
	consequence := "the one is never made, and pruning may delete the other"
}
