# METADATA
# title: A namespace's Fleets should fit its ResourceQuota
# description: |
#   Agones keeps making GameServers whose Pods the quota refuses. The rule adds up the replicas of the
#   Fleets in one folder, with 30m of CPU for each sidecar, and holds them against the nearest quotas of
#   their namespace.
# custom:
#   severity: warning
#   fix: Lower replicas or the resources, or raise the quota.
package fleetvet.rules.across.quota

import data.fleetvet.lib.neighbours
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.across(neighbours.entry(index), ["spec", "replicas"], fault, consequence) if {
	some quota in neighbours.quotas
	some drawer in drawers_for(quota)
	members := members_of(quota, drawer)
	some resource, written in quota.detail
	hard := k8s.parse_quantity(written).milli
	needs := [[member.replicas * per_server(resource, member.resources), member.object] | some member in members]
	total := sum([need | some [need, _] in needs])
	total > hard
	some [need, index] in blamed(needs, hard)
	fault := sprintf("%s of %s, but the ResourceQuota %s allows %v", [
		demand(resource, need, total, hard),
		resource,
		text.show(quota.name),
		written,
	])
	consequence := "admitted, but the GameServers beyond the quota never start"
}

# Each Fleet that is too large by itself, or else the largest.
blamed(needs, hard) := [max(needs)] if {
	max(needs)[0] <= hard
} else := [[need, index] | some [need, index] in needs; need > hard]

demand(resource, need, total, hard) := sprintf("the Fleet needs %s", [amount(resource, need)]) if {
	need > hard
} else := sprintf("this Fleet and those beside it need %s", [amount(resource, total)])

amount(resource, milli) := sprintf("%sMi", [text.show(ceil(milli / 1048576000))]) if {
	regex.match(`(memory|storage)$`, resource)
} else := text.show(milli / 1000)

# In thousandths. A container's request defaults to its limit.
per_server(resource, containers) := 1000 if {
	resource in {"pods", "count/pods", "count/gameservers.agones.dev"}
} else := total_of([container.limits[trim_prefix(resource, "limits.")] | some container in containers]) if {
	startswith(resource, "limits.")
} else := object.get({"cpu": 30}, name, 0) + total_of([request(container, name) | some container in containers]) if {
	name := trim_prefix(resource, "requests.")
}

request(container, name) := quantity if {
	quantity := container.requests[name]
} else := container.limits[name]

total_of(quantities) := sum([k8s.parse_quantity(quantity).milli | some quantity in quantities])

# Of two Fleets of one name, the quota belongs with the nearer.
members_of(quota, drawer) := [{"object": fleet.object, "replicas": servers.replicas, "resources": servers.resources} |
	some fleet in drawers[drawer]
	neighbours.fleet_for(quota, fleet.name).object == fleet.object
	servers := neighbours.servers_of(fleet)
]

# A drawer is [namespace, folder]. Objects without a namespace share one only within a folder.
drawers_for(quota) := {["", neighbours.folder(quota.file)]} if {
	quota.namespace == ""
} else := [drawers_under[[quota.namespace, place]] | some place in neighbours.places(quota.file)][0]

drawers := {drawer: fleets |
	some drawer in {pair[0] | some pair in filed}
	fleets := [pair[1] | some pair in filed; pair[0] == drawer]
}

filed := [[[fleet.namespace, neighbours.folder(fleet.file)], fleet] |
	some fleet in neighbours.fleets
	fleet.namespace in limited
]

limited := {quota.namespace | some quota in neighbours.quotas}

drawers_under := {key: found |
	some key in {pair[0] | some pair in placed}
	found := [pair[1] | some pair in placed; pair[0] == key]
}

placed := [[[namespace, place], [namespace, folder]] |
	some [namespace, folder], _ in drawers
	some place in neighbours.places(folder)
]
