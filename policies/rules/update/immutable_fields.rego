# METADATA
# title: An update must leave immutable fields as they are
# description: |
#   With `--base`, each changed object is compared with its earlier form, after defaults. The API server refuses a
#   change to a workload's selector, a StatefulSet's claim templates, a Job's template, a binding's role and others,
#   and Agones one to a GameServerSet's template. An object that Flux, Argo CD or Helm is told to recreate is left out.
# custom:
#   severity: error
#   fix: Restore the old value, or give the object a new name, or have it deleted before the change is applied.
#   assumes: [kubernetes.version]
package fleetvet.rules.update.immutable_fields

import data.fleetvet.lib.paths
import data.fleetvet.lib.update.changes
import data.fleetvet.lib.update.delivery
import data.fleetvet.lib.update.immutable
import data.fleetvet.lib.views

findings contains object.union(changes.refused(found[0].path, fault), advice(field)) if {
	input.update
	delivery.is_updated
	some field, found in immutable.broken
	not is_secret(field)
	fault := sprintf("%s, but %s is immutable", [changes.described(found), subject(field, found)])
}

# The finding stands at the map's key, so that neither its message nor its source line shows a value.
findings contains object.union(changes.refused([written], fault), {"key": true}) if {
	input.update
	delivery.is_updated
	some field, _ in immutable.broken
	is_secret(field)
	written := [key | some key in ["stringData", "data", "immutable", "kind"]; key in object.keys(views.resource)][0]
	fault := "the data changes, but the Secret is immutable"
}

is_secret(["data"]) if views.kind == "Secret"

subject(field, found) := sprintf("the %s", [views.kind]) if {
	views.kind in {"ConfigMap", "Secret"}
	field != ["type"]
} else := "it" if {
	[change.path | some change in found] == [field]
} else := paths.field(field)

advice(field) := {"fix": fix} if {
	views.kind == "StatefulSet"
	field != ["spec", "selector"]
	fix := concat(" ", [
		"Restore the old value, or first run kubectl delete statefulset --cascade=orphan,",
		"which keeps its Pods and claims.",
	])
} else := {"fix": "Give the Job a new name, or make it a hook, or tell Flux or Argo CD to force it."} if {
	views.kind == "Job"
} else := {}
