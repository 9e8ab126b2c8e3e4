# What the rules across objects need to know of each object. Most objects leave nothing.
package fleetvet.lib.facts

import data.fleetvet.lib.allocations
import data.fleetvet.lib.autoscalers
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# A patch changes its object in ways that the object's own file does not show.
kept := {"kind": "Patch", "of": views.kind, "name": views.resource.metadata.name} if {
	input.source.partial
	views.kind in {"Fleet", "FleetAutoscaler", "GameServerAllocationPolicy", "ResourceQuota", "Secret"}
} else := {
	"kind": kind,
	"namespace": object.get(resource, ["metadata", "namespace"], ""),
	"name": object.get(resource, ["metadata", "name"], ""),
	"detail": detail(kind, resource),
	"garbled": object.get(views.problems, "type", []) != [],
} if {
	not input.source.partial
	kind := views.kind
	resource := views.resource
}

# There may be very many owners of game servers, and none is at fault by itself. So the engine keeps only this
# name of one, until an object seeks it. If one seeks a name that none has, the rules get them all.
sought_as := object.get(views.resource, ["metadata", "name"], "") if {
	views.kind == "Fleet"
	not input.source.partial
} else := "" if {
	views.kind in {"GameServerSet", "GameServer"}
}

seeks := views.resource.spec.fleetName if {
	views.kind == "FleetAutoscaler"
} else := "every owner" if {
	views.kind in {"GameServerAllocation", "ResourceQuota"}
} else := "every owner" if {
	views.kind == "ServiceAccount"
	views.resource.metadata.name == "agones-controller"
}

# OPA picks among these by the first argument, without trying the others.
detail("Fleet", resource) := packed(resource.spec, resource.spec.template)

detail("GameServerSet", resource) := packed(resource.spec, resource.spec.template)

detail("GameServer", resource) := packed({}, resource)

detail("FleetAutoscaler", resource) := {
	"fleet": resource.spec.fleetName,
	"keys": [key_of(policy) | some policy in autoscalers.policies],
	"max_replicas": [policy.buffer.maxReplicas | policy := resource.spec.policy; policy.type == "Buffer"],
}

detail("GameServerAllocation", resource) := {
	"spec": object.get(resource, "spec", {}),
	"selectors": allocations.selectors,
}

detail("GameServerAllocationPolicy", resource) := {
	"spec": resource.spec,
	"labels": object.get(resource, ["metadata", "labels"], {}),
}

# A quota with scopes may leave game servers out.
detail("ResourceQuota", resource) := resource.spec.hard if {
	count(object.get(resource.spec, "scopes", [])) == 0
	not resource.spec.scopeSelector
}

# Only the names of the keys.
detail("Secret", resource) := {key | some field in ["data", "stringData"]; some key, _ in resource[field]}

detail("ServiceAccount", resource) := {} if resource.metadata.name in {"agones-controller", "agones-sdk"}

key_of(policy) := {"path": paths.below(policy, [block, "key"]), "type": policy.value.type, "key": key} if {
	policy.value.type in {"Counter", "List"}
	block := lower(policy.value.type)
	key := policy.value[block].key
	key != ""
}

# As text, the details of many Fleets take far less memory.
packed(owner, server) := json.marshal([
	object.filter(owner, {"replicas", "allocationOverflow"}),
	object.get(server, ["metadata", "labels"], {}),
	object.filter(server.spec, {"counters", "lists"}),
	object.get(pod, "serviceAccountName", ""),
	[container.resources | some container in pod.containers],
	[container.resources | some container in pod.initContainers; container.restartPolicy == "Always"],
]) if {
	pod := server.spec.template.spec
}

unpacked(text) := {
	"replicas": object.get(owner, "replicas", 0),
	"overflow_labels": object.get(owner, ["allocationOverflow", "labels"], {}),
	"labels": labels,
	"Counter": object.get(spec, "counters", {}),
	"List": object.get(spec, "lists", {}),
	"account": account,
	"resources": array.concat(containers, sidecars),
} if {
	[owner, labels, spec, account, containers, sidecars] := json.unmarshal(text)
}
