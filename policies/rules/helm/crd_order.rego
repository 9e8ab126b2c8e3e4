# METADATA
# title: A chart should not print a CRD together with its custom resource
# description: |
#   Helm looks up the kind of every object before it creates any, so the first `helm install` fails with "no matches
#   for kind". An upgrade works once the cluster has the CRD. `helm template` passes this, and so does Argo CD.
# custom:
#   severity: warning
#   fix: Move the CRD to crds/ or to another release, or make this object a post-install hook.
package fleetvet.rules.helm.crd_order

import data.fleetvet.lib.outcome

findings contains outcome.finding(["kind"], fault, "helm install fails on a cluster that lacks it") if {
	input.source.crd_in_templates
	not input.object.metadata.annotations["helm.sh/hook"]
	fault := sprintf("the CRD of %s is among the same release's templates", [input.object.kind])
}
