# METADATA
# title: Name resolution must be possible
# description: |
#   With `dnsPolicy: None` a Pod knows only the name servers in its `dnsConfig`. The search list has at most
#   2048 characters, and each domain 253.
# custom:
#   severity: error
#   fix: Add a name server, or shorten the search list.
package fleetvet.rules.pod.dns

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.invalid(path, "dnsPolicy None needs a name server in dnsConfig") if {
	pods.spec.value.dnsPolicy == "None"
	count(object.get(pods.spec.value, ["dnsConfig", "nameservers"], [])) == 0
	path := paths.below(pods.spec, ["dnsConfig", "nameservers"])
}

findings contains outcome.invalid(paths.below(config, ["searches"]), fault) if {
	some config in views.nodes.PodDNSConfig
	length := count(concat(" ", config.value.searches))
	length > 2048
	fault := sprintf("the search list has %d characters; the limit is 2048", [length])
}

findings contains outcome.invalid(paths.below(config, ["searches", i]), fault) if {
	some config in views.nodes.PodDNSConfig
	some i, domain in config.value.searches
	count(trim_suffix(domain, ".")) > 253
	fault := formats.fault("domain", "dns-subdomain", domain)
}

findings contains outcome.invalid(paths.below(config, ["searches", i]), fault) if {
	versions.search_domains_are_subdomains
	some config in views.nodes.PodDNSConfig
	some i, domain in config.value.searches
	regex.match(`^\.$|_`, domain)
	fault := sprintf(`%s takes no search domain that has "_" or is only "."`, [versions.kubernetes_name])
}
