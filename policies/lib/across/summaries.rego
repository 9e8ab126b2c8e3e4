# The facts that several rules across objects share. A summary holds only what those rules read of an object.
# Each is defined on one kind, and a rule adds the ones that it needs to its own `facts`.
package fleetvet.lib.across.summaries

import data.fleetvet.lib.agones.allocations
import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

sought_by_autoscaler contains {"kind": "Fleet", "name": views.resource.spec.fleetName} if {
	views.kind == "FleetAutoscaler"
}

# A patch of an autoscaler may leave out fleetName, and its facts are still needed.
sought_by_autoscaler contains {"kind": "FleetAutoscaler"} if views.kind == "FleetAutoscaler"

# An allocation selects by labels, so any GameServer may match.
sought_by_allocation contains {"kind": kind} if {
	views.kind == "GameServerAllocation"
	some kind in ["Fleet", "GameServerSet", "GameServer"]
}

# The summary of the current object, with the given detail. Undefined for a kustomize patch.
of(detail) := {
	"kind": views.kind,
	"namespace": object.get(views.resource, ["metadata", "namespace"], ""),
	"name": object.get(views.resource, ["metadata", "name"], ""),
	"detail": detail,
	"mistyped": object.get(views.problems, "type", []) != [],
} if {
	not input.source.partial
}

# The summary of a kustomize patch names its target, whose own file no longer shows what is applied.
patch := {"kind": "Patch", "of": views.resource.kind, "name": views.resource.metadata.name} if input.source.partial

fleet := patch if views.kind == "Fleet"

fleet := of(packed(views.resource.spec, views.resource.spec.template)) if views.kind == "Fleet"

# A Fleet, a GameServerSet or a single GameServer.
owner := fleet if views.kind == "Fleet"

owner := of(packed(views.resource.spec, views.resource.spec.template)) if views.kind == "GameServerSet"

owner := of(packed({}, views.resource)) if views.kind == "GameServer"

autoscaler := patch if views.kind == "FleetAutoscaler"

autoscaler := of({
	"fleet": views.resource.spec.fleetName,
	"keys": [key_of(policy) | some policy in autoscalers.policies],
	"max_replicas": [policy.buffer.maxReplicas | policy := views.resource.spec.policy; policy.type == "Buffer"],
}) if {
	views.kind == "FleetAutoscaler"
}

allocation := of({"spec": object.get(views.resource, "spec", {}), "selectors": allocations.selectors}) if {
	views.kind == "GameServerAllocation"
}

allocation_policy := patch if views.kind == "GameServerAllocationPolicy"

allocation_policy := of({"spec": views.resource.spec, "labels": labels}) if {
	views.kind == "GameServerAllocationPolicy"
	labels := object.get(views.resource, ["metadata", "labels"], {})
}

key_of(policy) := {"path": paths.below(policy, [block, "key"]), "type": policy.value.type, "key": key} if {
	policy.value.type in {"Counter", "List"}
	block := lower(policy.value.type)
	key := policy.value[block].key
	key != ""
}

# The detail of an owner is stored as JSON text, which takes far less memory when there are many Fleets.
packed(spec, server) := json.marshal([
	object.filter(spec, {"replicas", "allocationOverflow"}),
	object.get(server, ["metadata", "labels"], {}),
	object.filter(server.spec, {"counters", "lists"}),
	object.get(pod, "serviceAccountName", ""),
	[container.resources | some container in pod.containers],
	[container.resources | some container in pod.initContainers; container.restartPolicy == "Always"],
]) if {
	pod := server.spec.template.spec
}

unpacked(text) := {
	"replicas": object.get(spec, "replicas", 0),
	"overflow_labels": object.get(spec, ["allocationOverflow", "labels"], {}),
	"labels": labels,
	"Counter": object.get(server_spec, "counters", {}),
	"List": object.get(server_spec, "lists", {}),
	"account": account,
	"resources": array.concat(containers, sidecars),
} if {
	[spec, labels, server_spec, account, containers, sidecars] := json.unmarshal(text)
}
