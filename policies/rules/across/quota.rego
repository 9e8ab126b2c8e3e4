# METADATA
# title: A namespace's Fleets should fit its ResourceQuota
# description: |
#   Agones keeps making GameServers whose Pods the quota refuses. The rule adds up the replicas of the
#   Fleets in one folder, with each one's sidecar, and compares the sum with the nearest quotas of
#   their namespace.
# custom:
#   severity: warning
#   fix: Lower replicas or the resources, or raise the quota.
package fleetvet.rules.across.quota

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

seeks contains {"kind": "Fleet"} if views.kind == "ResourceQuota"

facts contains summaries.fleet

facts contains summaries.patch if views.kind == "ResourceQuota"

# A quota with scopes may not apply to game servers, so it is left out.
facts contains summaries.of(views.resource.spec.hard) if {
	views.kind == "ResourceQuota"
	count(object.get(views.resource.spec, "scopes", [])) == 0
	not views.resource.spec.scopeSelector
}

findings contains outcome.across(neighbours.entry(index), ["spec", "replicas"], fault, consequence) if {
	some quota in distinct_quotas
	some group in groups_for(quota)
	members := members_of(quota, group)
	some resource, written in quota.detail
	hard := k8s.parse_quantity(written).milli
	needs := [[member.replicas * per_server(resource, member.resources), member.object] | some member in members]
	total := sum([need | some [need, _] in needs])
	total > hard
	some [need, index] in to_report(needs, hard)
	fault := sprintf("%s of %s, but the ResourceQuota %s allows %v", [
		demand(resource, need, total, hard),
		resource,
		text.show(quota.name),
		written,
	])
	consequence := "admitted, but the GameServers beyond the quota never start"
}

# A stream may repeat one quota many times, and each would go through the same Fleets.
distinct_quotas := {object.remove(quota, ["object"]) | some quota in neighbours.quotas}

# Report each Fleet that exceeds the quota by itself, or else the largest Fleet.
to_report(needs, hard) := [max(needs)] if {
	max(needs)[0] <= hard
} else := [[need, index] | some [need, index] in needs; need > hard]

demand(resource, need, total, hard) := sprintf("the Fleet needs %s", [admitted.show(resource, need)]) if {
	need > hard
} else := sprintf("this Fleet and those beside it need %s", [admitted.show(resource, total)])

# What one GameServer needs, in thousandths. A container's request defaults to its limit.
per_server(resource, containers) := 1000 if {
	resource in {"pods", "count/pods", "count/gameservers.agones.dev"}
} else := total_of([container.limits[trim_prefix(resource, "limits.")] | some container in containers]) if {
	startswith(resource, "limits.")
} else := total_of([request(container, name) | some container in containers]) if {
	name := trim_prefix(resource, "requests.")
}

request(container, name) := quantity if {
	quantity := container.requests[name]
} else := container.limits[name]

total_of(quantities) := sum([k8s.parse_quantity(quantity).milli | some quantity in quantities])

# If two Fleets share a name, the quota applies to the nearer one.
members_of(quota, group) := [{"object": fleet.object, "replicas": servers.replicas, "resources": resources} |
	some fleet in groups[group]
	neighbours.fleet_for(quota, fleet.name).object == fleet.object
	servers := neighbours.servers_of(fleet)
	resources := array.concat(servers.resources, [injected.sidecar_resources])
]

# A group is [namespace, directory]. Objects without a namespace are grouped only within one directory.
groups_for(quota) := {["", neighbours.directory(quota.file)]} if {
	quota.namespace == ""
} else := [groups_under[[quota.namespace, place]] | some place in neighbours.places(quota.file)][0]

groups := {group: fleets |
	some group in {pair[0] | some pair in grouped}
	fleets := [pair[1] | some pair in grouped; pair[0] == group]
}

grouped := [[[fleet.namespace, neighbours.directory(fleet.file)], fleet] |
	some fleet in neighbours.fleets
	fleet.namespace in limited
	copies[[fleet.name, fleet.namespace, fleet.file]] == 1
]

# No name resolves to a Fleet that its own file repeats, so such Fleets are left out once, and not for each quota.
copies := {key: count(found) |
	some key in {pair[0] | some pair in identities}
	found := [pair[1] | some pair in identities; pair[0] == key]
}

identities := [[[fleet.name, fleet.namespace, fleet.file], fleet.object] | some fleet in neighbours.fleets]

limited := {quota.namespace | some quota in neighbours.quotas}

groups_under := {key: found |
	some key in {pair[0] | some pair in placed}
	found := [pair[1] | some pair in placed; pair[0] == key]
}

placed := [[[namespace, place], [namespace, directory]] |
	some [namespace, directory], _ in groups
	some place in neighbours.places(directory)
]
