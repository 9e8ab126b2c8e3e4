# METADATA
# title: A KUDO package should not need a removed API
# description: |
#   Kubernetes removed the beta versions of its common kinds by 1.25. A package whose `kubernetesVersion` is
#   lower may work on the clusters that it was written for, but not on a current one.
# custom:
#   severity: warning
#   fix: Move the template to the stable version.
package fleetvet.rules.kudo.old_apis

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(["apiVersion"], fault, consequence), {"covers": [["apiVersion"]]}) if {
	regex.match(`^v?1\.(1?[0-9]|2[0-4])(\.|$)`, input.source.written_for)
	views.kind == "UnknownKind"
	kinds.is_built_in_group(kinds.group)
	regex.match(`/v[12]beta[0-9]$`, views.resource.apiVersion)
	fault := sprintf("%s in %s has been removed", [views.resource.kind, views.resource.apiVersion])
	consequence := sprintf("the package declares Kubernetes %s, and fails on 1.%d", [
		input.source.written_for,
		versions.kubernetes,
	])
}
