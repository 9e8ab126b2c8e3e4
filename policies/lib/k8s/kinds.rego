# What is known about each kind: whether it is stored, namespaced or a custom resource.
package fleetvet.lib.k8s.kinds

import data.fleetvet.lib.k8s.apis
import data.fleetvet.lib.views

group_of(api_version) := split(api_version, "/")[0] if {
	contains(api_version, "/")
} else := ""

group := group_of(views.resource.apiVersion)

is_built_in_group(name) if not contains(name, ".")

is_built_in_group(name) if endswith(name, ".k8s.io")

# The API server stores the object, so its metadata must be valid. Other files that look like objects,
# such as a kustomization, a catalog entry or a request to an aggregated API, have no such requirement.
is_stored if {
	not views.kind in {"", "UnknownKind", "GameServerAllocation", "Binding"}
	not endswith(views.kind, "Review")
}

is_stored if {
	views.kind == "UnknownKind"

	# These kinds are configuration files of controllers.
	not "config" in split(group, ".")

	# A report, such as Gateway API's on conformance, has neither.
	count({"metadata", "spec"} & object.keys(views.resource)) > 0
	some domain in custom_domains
	endswith(concat("", [".", group]), concat("", [".", domain]))
}

# One of Flux's or Argo CD's kinds. The table of shapes stands in for its CRD, which may be newer.
is_gitops if regex.match(`^(Flux|Argo)`, views.kind)

# Projects whose kinds are custom resources.
custom_domains := {
	"argoproj.io",
	"cert-manager.io",
	"cilium.io",
	"external-secrets.io",
	"gateway.networking.k8s.io",
	"kafka.strimzi.io",
	"karpenter.sh",
	"keda.sh",
	"knative.dev",
	"kruise.io",
	"kubeflow.org",
	"monitoring.coreos.com",
	"networking.istio.io",
	"postgresql.cnpg.io",
	"ray.io",
	"security.istio.io",
	"sparkoperator.k8s.io",
	"tekton.dev",
	"toolkit.fluxcd.io",
	"traefik.io",
}

# The API server clears the namespace of cluster-scoped kinds.
is_cluster_wide if views.resource.kind in apis.cluster_wide
