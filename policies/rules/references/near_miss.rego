# METADATA
# title: A reference should match the object that it almost names
# description: |
#   An absent target is normal, since it may be applied from elsewhere. The rule reports one only if the same
#   directory or build has an object that nothing else there uses, with that name in another namespace or with a
#   name that differs by one typo. It reads the names of ConfigMaps, Secrets, claims, service accounts and roles,
#   the backends and Gateways of a route, and Flux's Providers and ImageRepositories.
# custom:
#   severity: warning
#   fix: Correct the name, or put both objects in one namespace.
package fleetvet.rules.references.near_miss

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.across.wiring

seeks contains target if some target in wiring.seeks

facts contains fact if some fact in wiring.facts

findings contains object.union(wiring.finding(referrer, use, miss.fault), via) if {
	some [referrer, use] in wiring.unresolved
	use.kind in kinds

	# references/binding-subject reports these.
	use.path[0] != "subjects"
	miss := missed(referrer, use.kind, use.namespace, use.name)
	not miss.target.copied
	not wiring.is_used(miss.target)
	via := targets.via(miss.target, miss.path, sprintf("where that %s is defined", [use.kind]))
}

kinds := {
	"ClusterRole", "ConfigMap", "Gateway", "ImageRepository", "PersistentVolumeClaim",
	"Provider", "Role", "Secret", "Service", "ServiceAccount",
}

# A chart makes the ConfigMaps that it mounts, so there a forgotten prefix or suffix counts too.
missed(referrer, kind, namespace, name) := miss if {
	miss := near_miss.of(referrer, kind, namespace, name)
} else := near_miss.misnamed(name, target) if {
	referrer.rendered
	kind == "ConfigMap"
	target := [one | some one in targets.beside(referrer, kind); is_affixed(name, one.name); not wiring.is_used(one)][0]
}

is_affixed(name, other) if {
	some [short, long] in [[name, other], [other, name]]
	contains(concat("", ["-", long, "-"]), concat("", ["-", short, "-"]))
}
