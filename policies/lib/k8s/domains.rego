# The well-known domains of labels and annotations, and the well-known API groups.
package fleetvet.lib.k8s.domains

import data.fleetvet.lib.spelling

# Any name below one of these may be in use, so only the domain itself is compared.
parents := {
	"agones.dev", "argoproj.io", "cert-manager.io", "external-secrets.io",
	"fluxcd.io", "kubernetes.io", "prometheus.io",
}

of_keys := {
	"alb.ingress.kubernetes.io", "app.kubernetes.io", "apps.kubernetes.io", "argocd.argoproj.io",
	"cluster-autoscaler.kubernetes.io", "external-dns.alpha.kubernetes.io", "kustomize.toolkit.fluxcd.io",
	"nginx.ingress.kubernetes.io", "node-role.kubernetes.io", "node.kubernetes.io", "pod-security.kubernetes.io",
	"rbac.authorization.k8s.io", "service.beta.kubernetes.io", "storageclass.kubernetes.io", "topology.kubernetes.io",
	"traefik.ingress.kubernetes.io",
}

# These domains have no other keys, so any other name belongs to some other domain.
only_names := {"app.kubernetes.io": {"component", "created-by", "instance", "managed-by", "name", "part-of", "version"}}

# A test compares these with the kinds of lib/k8s/apis.rego.
resources := {
	"": {
		"bindings", "componentstatuses", "configmaps", "endpoints", "events", "limitranges", "namespaces",
		"nodeproxyoptionses", "nodes", "persistentvolumeclaims", "persistentvolumes", "podattachoptionses",
		"podexecoptionses", "podportforwardoptionses", "podproxyoptionses", "pods", "podtemplates",
		"replicationcontrollers", "resourcequotas", "secrets", "serviceaccounts", "serviceproxyoptionses",
		"services",
	},
	"admissionregistration.k8s.io": {
		"mutatingadmissionpolicies", "mutatingadmissionpolicybindings", "mutatingwebhookconfigurations",
		"validatingadmissionpolicies", "validatingadmissionpolicybindings",
		"validatingwebhookconfigurations",
	},
	"agones.dev": {"fleets", "gameservers", "gameserversets"},
	"allocation.agones.dev": {"gameserverallocations"},
	"apiextensions.k8s.io": {"customresourcedefinitions"},
	"apiregistration.k8s.io": {"apiservices"},
	"apps": {"controllerrevisions", "daemonsets", "deployments", "replicasets", "statefulsets"},
	"authentication.k8s.io": {"selfsubjectreviews", "tokenreviews"},
	"authorization.k8s.io": {
		"localsubjectaccessreviews", "selfsubjectaccessreviews", "selfsubjectrulesreviews",
		"subjectaccessreviews",
	},
	"autoscaling": {"horizontalpodautoscalers"},
	"autoscaling.agones.dev": {"fleetautoscalers"},
	"batch": {"cronjobs", "jobs"},
	"certificates.k8s.io": {"certificatesigningrequests", "clustertrustbundles", "podcertificaterequests"},
	"coordination.k8s.io": {"leases"},
	"discovery.k8s.io": {"endpointslices"},
	"events.k8s.io": {"events"},
	"flowcontrol.apiserver.k8s.io": {"flowschemas", "prioritylevelconfigurations"},
	"networking.k8s.io": {"ingressclasses", "ingresses", "ipaddresses", "networkpolicies", "servicecidrs"},
	"node.k8s.io": {"runtimeclasses"},
	"policy": {"poddisruptionbudgets"},
	"rbac.authorization.k8s.io": {"clusterrolebindings", "clusterroles", "rolebindings", "roles"},
	"resource.k8s.io": {
		"deviceclasses", "devicetaintrules", "resourceclaims",
		"resourceclaimtemplates", "resourceslices",
	},
	"scheduling.k8s.io": {"priorityclasses"},
	"storage.k8s.io": {
		"csidrivers", "csinodes", "csistoragecapacities", "storageclasses", "volumeattachments",
		"volumeattributesclasses",
	},
	"storagemigration.k8s.io": {"storageversionmigrations"},
}

other_groups := {
	"gateway.networking.k8s.io", "helm.toolkit.fluxcd.io",
	"image.toolkit.fluxcd.io", "kustomize.toolkit.fluxcd.io", "metrics.k8s.io", "monitoring.coreos.com",
	"multicluster.agones.dev", "notification.toolkit.fluxcd.io", "snapshot.storage.k8s.io", "source.toolkit.fluxcd.io",
}

# A slip leaves the start or the end of a name as it is, so only a text with one of these is worth comparing.
suspect := `kube|etes\.|ago|s\.dev|argo|cert-|extern|flu|prom|(j|ger|ets|cd|us|ks)\.io|k8|8s|core|^moni|^\w+$`

meant_group(group) := meant(group, object.keys(resources) | other_groups) if regex.match(suspect, group)

# The known name of which a domain is a misspelling. Undefined if it is known, or is not close to any.
meant(domain, known) := name if {
	not domain in known
	not domain in parents
	size := count(domain)
	name := min({one | some one in known; abs(count(one) - size) <= 1; is_slip(domain, one)})
} else := concat("", [trim_suffix(domain, tail), parent]) if {
	not domain in known
	[tail] := regex.find_n(`[^.]+\.[^.]+$`, domain, 1)
	not tail in parents
	parent := min({one | some one in parents; is_slip(tail, one)})
}

# The start or the end is cheap to test. k3s.io is no slip of k8s.io.
is_slip(word, name) if {
	abs(count(word) - count(name)) <= 1
	word != name
	count(name) >= 4
	shares_half(word, name, floor(count(name) / 2) - 1)
	regex.replace(word, `[0-9]`, "") != regex.replace(name, `[0-9]`, "")
	spelling.is_typo(word, name)
}

shares_half(word, name, half) if startswith(word, substring(name, 0, half))

shares_half(word, name, half) if endswith(word, substring(name, count(name) - half, -1))
