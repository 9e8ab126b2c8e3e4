# The well-known domains of labels and annotations, and the well-known API groups.
package fleetvet.lib.k8s.domains

import data.fleetvet.lib.k8s.apis
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.spelling

# Any name below one of these may be in use, so only the domain itself is compared.
parents := {
	"agones.dev", "argoproj.io", "cert-manager.io", "external-secrets.io", "fluxcd.io", "kubernetes.io", "prometheus.io",
}

of_keys := {
	"alb.ingress.kubernetes.io", "app.kubernetes.io", "apps.kubernetes.io", "argocd.argoproj.io",
	"cluster-autoscaler.kubernetes.io", "external-dns.alpha.kubernetes.io", "kustomize.toolkit.fluxcd.io",
	"nginx.ingress.kubernetes.io", "node-role.kubernetes.io", "node.kubernetes.io", "pod-security.kubernetes.io",
	"rbac.authorization.k8s.io", "service.beta.kubernetes.io", "storageclass.kubernetes.io", "topology.kubernetes.io",
	"traefik.ingress.kubernetes.io",
}

groups := {kinds.group_of(version) | some version, _ in apis.stable} | {
	"allocation.agones.dev", "autoscaling.agones.dev", "gateway.networking.k8s.io", "helm.toolkit.fluxcd.io",
	"image.toolkit.fluxcd.io", "kustomize.toolkit.fluxcd.io", "metrics.k8s.io", "monitoring.coreos.com",
	"multicluster.agones.dev", "notification.toolkit.fluxcd.io", "snapshot.storage.k8s.io", "source.toolkit.fluxcd.io",
}

# The known name of which a domain is a misspelling. Undefined if it is known, or is not close to any.
meant(domain, known) := name if {
	not domain in known
	name := min({one | some one in known; is_slip(domain, one)})
} else := concat("", [trim_suffix(domain, tail), parent]) if {
	not domain in known
	[tail] := regex.find_n(`[^.]+\.[^.]+$`, domain, 1)
	parent := min({one | some one in parents; is_slip(tail, one)})
}

# A slip leaves the start or the end as it is, which is cheap to test. k3s.io is no slip of k8s.io.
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
