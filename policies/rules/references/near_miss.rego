# METADATA
# title: A reference should match the object that it almost names
# description: |
#   An absent target is normal, since it may be applied from elsewhere. The rule reports one only if the same
#   directory or build has an object that nothing else there uses, with that name in another namespace or with a
#   name that differs by one typo. It reads a Pod's ConfigMaps, Secrets, claims and service account, the
#   backends of a route, and a binding's role.
# custom:
#   severity: warning
#   fix: Correct the name, or put both objects in one namespace.
package fleetvet.rules.references.near_miss

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.routes
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.across.uses
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

seeks contains target if {
	some use in names
	some target in uses.sought(use)
}

facts contains fact if some fact in targets.facts

facts contains targets.packed("NameUses", {"uses": names, "rendered": targets.is_rendered}) if some _ in names

names contains use if some use in uses.names

names contains object.filter(backend, {"kind", "name", "namespace", "path"}) if some backend in routes.backends

names contains {"kind": role.kind, "name": role.name, "path": ["roleRef", "name"]} if {
	views.kind in {"RoleBinding", "ClusterRoleBinding"}
	role := views.resource.roleRef
	role.kind in {"Role", "ClusterRole"}
}

findings contains object.union(outcome.across(referrer, use.path, miss.fault, consequences[use.kind]), via) if {
	some referrer in referrers
	some use in referrer.uses
	miss := missed(referrer, use.kind, namespace_of(referrer, use), use.name)
	not miss.target.copied
	not miss.target.object in used
	via := targets.via(miss.target, miss.path, sprintf("where that %s is defined", [use.kind]))
}

# A chart makes the ConfigMaps that it mounts, so there a forgotten prefix or suffix counts too.
missed(referrer, kind, namespace, name) := miss if {
	miss := near_miss.of(referrer, kind, namespace, name)
} else := near_miss.misnamed(name, target) if {
	referrer.rendered
	kind == "ConfigMap"
	targets.named(referrer, kind, namespace, name) == []
	target := [one | some one in targets.beside(referrer, kind); is_affixed(name, one.name); not one.object in used][0]
}

is_affixed(name, other) if {
	some [short, long] in [[name, other], [other, name]]
	contains(concat("", ["-", long, "-"]), concat("", ["-", short, "-"]))
}

referrers := targets.unpacked("NameUses")

# An object that some reference reaches is there for that one.
used := {target.object |
	some referrer in referrers
	some use in referrer.uses
	some target in targets.named(referrer, use.kind, namespace_of(referrer, use), use.name)
}

namespace_of(referrer, use) := "" if {
	use.kind == "ClusterRole"
} else := object.get(use, "namespace", referrer.namespace)

consequences := {
	"ClusterRole": "admitted, but it grants nothing",
	"ConfigMap": "admitted, but the Pod never starts",
	"PersistentVolumeClaim": "admitted, but the Pod is never scheduled",
	"Role": "admitted, but it grants nothing",
	"Secret": "admitted, but the Pod never starts",
	"Service": "admitted, but no request reaches it",
	"ServiceAccount": "the Pod is refused",
}
