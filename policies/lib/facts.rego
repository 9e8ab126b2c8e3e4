# What the rules across objects need to know of each object. Most objects leave nothing.
package fleetvet.lib.facts

import data.fleetvet.lib.allocations
import data.fleetvet.lib.autoscalers
import data.fleetvet.lib.game_servers
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# A patch changes its object in ways that the object's own file does not show.
kept := {"kind": "Patch", "of": views.kind, "name": views.resource.metadata.name} if {
	input.source.partial
	views.kind in {"Fleet", "FleetAutoscaler", "GameServerAllocationPolicy", "ResourceQuota", "Secret"}
}

kept := {
	"kind": views.kind,
	"namespace": object.get(views.resource, ["metadata", "namespace"], ""),
	"name": object.get(views.resource, ["metadata", "name"], ""),
	"detail": detail,
} if {
	not input.source.partial
}

# There may be very many of these, and as text they take a tenth of the memory.
detail := json.marshal([
	object.get(views.resource.spec, "replicas", 0),
	object.get(server, ["metadata", "labels"], {}),
	object.get(views.resource.spec, ["allocationOverflow", "labels"], {}),
	object.get(server.spec, "counters", {}),
	object.get(server.spec, "lists", {}),
	object.get(pod, "serviceAccountName", ""),
	[container.resources | some container in pod.containers],
	[container.resources | some container in pod.initContainers; container.restartPolicy == "Always"],
]) if {
	server := game_servers.server.value
	pod := object.get(server.spec, ["template", "spec"], {})
}

detail := {
	"fleet": views.resource.spec.fleetName,
	"keys": [key_of(policy) | some policy in autoscalers.policies],
	"max_replicas": [policy.buffer.maxReplicas | policy := views.resource.spec.policy; policy.type == "Buffer"],
} if {
	views.kind == "FleetAutoscaler"
}

detail := {"spec": object.get(views.resource, "spec", {}), "selectors": allocations.selectors} if {
	views.kind == "GameServerAllocation"
}

detail := {"spec": views.resource.spec, "labels": object.get(views.resource, ["metadata", "labels"], {})} if {
	views.kind == "GameServerAllocationPolicy"
}

# A quota with scopes may leave game servers out.
detail := views.resource.spec.hard if {
	views.kind == "ResourceQuota"
	count(object.get(views.resource.spec, "scopes", [])) == 0
	not views.resource.spec.scopeSelector
}

# Only the names of the keys.
detail := {key | some field in ["data", "stringData"]; some key, _ in views.resource[field]} if views.kind == "Secret"

detail := {} if {
	views.kind == "ServiceAccount"
	views.resource.metadata.name in {"agones-controller", "agones-sdk"}
}

key_of(policy) := {"path": paths.below(policy, [block, "key"]), "type": policy.value.type, "key": key} if {
	policy.value.type in {"Counter", "List"}
	block := lower(policy.value.type)
	key := policy.value[block].key
	key != ""
}

# Reads back the detail of a Fleet, a set or a GameServer.
unpacked(packed) := {
	"replicas": replicas,
	"labels": labels,
	"overflow_labels": overflow,
	"Counter": counters,
	"List": lists,
	"account": account,
	"resources": array.concat(containers, sidecars),
} if {
	[replicas, labels, overflow, counters, lists, account, containers, sidecars] := json.unmarshal(packed)
}
