# METADATA
# title: A well-known domain should be spelt as its readers expect
# description: |
#   Any domain is legal in the key of a label, an annotation, a selector or a toleration, and any API group may belong
#   to a CRD. The rule reports one that is a single typo away from one of Kubernetes, Agones, Argo CD, Flux,
#   cert-manager, External Secrets or Prometheus.
# custom:
#   severity: warning
#   fix: Correct the domain.
#   partial: true
package fleetvet.rules.metadata.misspelt_domain

import data.fleetvet.lib.k8s.domains
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(misspelt(paths.below(map, [key]), key), {"key": true}) if {
	some type in ["Labels", "Annotations"]
	some map in views.nodes[type]
	some key, _ in map.value
	not regex.match(plain, key)
	regex.match(domains.suspect, key)
}

findings contains misspelt(paths.below(node, [field]), key) if {
	some type, field in {
		"LabelSelectorRequirement": "key",
		"NodeSelectorRequirement": "key",
		"PodAffinityTerm": "topologyKey",
		"Toleration": "key",
		"TopologySpreadConstraint": "topologyKey",
	}
	some node in views.nodes[type]
	key := node.value[field]
	not regex.match(plain, key)
}

findings contains object.union(outcome.finding(["apiVersion"], fault, consequence), {"yields": true}) if {
	views.kind == "UnknownKind"
	not input.source.schema
	regex.match(domains.suspect, views.resource.apiVersion)
	fault := sprintf("API group %s is unknown; did you mean %q?", [text.show(kinds.group), meant_group])
	consequence := "refused on apply, unless a CRD defines it"
}

meant_group := domains.meant_group(kinds.group)

# The commonest keys, which spare most objects the comparison.
plain := `^[^/]*$|^((app\.)?kubernetes\.io|agones\.dev|argocd\.argoproj\.io|(kustomize|helm)\.toolkit\.fluxcd\.io)/`

misspelt(path, key) := object.union(outcome.finding(path, fault, consequence), {"yields": true}) if {
	[domain, name] := split(key, "/")
	regex.match(domains.suspect, domain)
	meant := domains.meant(domain, domains.of_keys)
	name in object.get(domains.only_names, meant, {name})
	fault := sprintf("%s has a misspelt domain; did you mean %s?", [text.show(key), text.show(concat("/", [meant, name]))])
	consequence := "admitted, but it does not match the real key"
}
