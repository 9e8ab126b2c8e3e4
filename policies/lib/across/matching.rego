# Which Fleets, sets and GameServers an allocation's selector could pick from.
package fleetvet.lib.across.matching

import data.fleetvet.lib.across.neighbours

# The allocations that look for a server in their own cluster.
local_allocations := [allocation |
	some allocation in neighbours.allocations
	not allocation.detail.spec.multiClusterSetting.enabled
]

# With more candidates than this, the rules assume that one matches and do not compare them.
limit := 32

# The owners that may have all of a selector's labels, each with its `servers`. Undefined if that is unknown.
candidates(allocation, selector) := [with_servers(neighbours.fleet_for(allocation, name))] if {
	name := selector.matchLabels["agones.dev/fleet"]
	neighbours.has_fleet(allocation, name)
}

candidates(allocation, selector) := [owner | some found in holders_of(allocation, label); some owner in found] if {
	not names_a_known_fleet(allocation, selector)
	neighbours.fleet_names(allocation)
	not has_uncertain_fleet
	[size, label] := rarest_label(allocation, selector)
	size <= limit
}

names_a_known_fleet(allocation, selector) if neighbours.has_fleet(allocation, selector.matchLabels["agones.dev/fleet"])

# A patched or mistyped Fleet may have any label.
has_uncertain_fleet if {
	some [kind, _] in neighbours.patches
	kind == "Fleet"
}

has_uncertain_fleet if {
	some fleet in neighbours.fleets
	fleet.mistyped
}

with_servers(owner) := {"kind": owner.kind, "name": owner.name, "namespace": owner.namespace, "servers": servers} if {
	servers := neighbours.servers_of(owner)
}

# [number of owners, [key, value]] for the label that the fewest owners have. The label [] stands for all owners.
rarest_label(allocation, selector) := min([[size_of(allocation, label), label] | some label in labels]) if {
	labels := array.concat([[]], [[key, value] | some key, value in selector.matchLabels; is_fixed(key, selector)])
}

size_of(allocation, label) := sum([count(found) | some found in holders_of(allocation, label)])

holders_of(allocation, label) := [holders[[namespace, label]] |
	some namespace in neighbours.seen_from(allocation.namespace)
]

# Whether the manifests alone decide a label. Others come from the SDK, an overflow or an earlier allocation.
is_fixed("agones.dev/fleet", _)

is_fixed(key, selector) if {
	not key in {"agones.dev/fleet", "agones.dev/gameserverset"}
	not startswith(key, "agones.dev/sdk-")
	not selector.gameServerState == "Allocated"
	not key in added_later
}

added_later := from_allocations | from_overflow

from_allocations contains key if {
	some allocation in neighbours.allocations
	some key, _ in allocation.detail.spec.metadata.labels
}

from_overflow contains key if {
	some owner in owners
	some key, _ in owner.servers.overflow_labels
}

owners := [with_servers(neighbours.entry(index)) |
	some index, item in input.objects
	item.facts.kind in {"Fleet", "GameServerSet", "GameServer"}
	is_in_reach(item.facts.namespace)
]

is_in_reach("")

is_in_reach(namespace) if namespace in allocating

is_in_reach(_) if "" in allocating

allocating := {allocation.namespace | some allocation in local_allocations}

labels_of(owner) := object.union(owner.servers.labels, {"agones.dev/fleet": owner.name}) if {
	owner.kind == "Fleet"
} else := owner.servers.labels

# Owners by [namespace, label].
holders := {key: found |
	some key in {pair[0] | some pair in labelled}
	found := [pair[1] | some pair in labelled; pair[0] == key]
}

labelled := [[[namespace, label], owner] |
	some owner in owners
	some label in array.concat([[]], [[key, value] | some key, value in labels_of(owner); asked[[key, value]]])
	some namespace in neighbours.listed_under(owner.namespace)
]

asked := {[key, value] |
	some allocation in local_allocations
	some selector in allocation.detail.selectors
	some key, value in selector.value.matchLabels
}

# {key, steps} for each part of a label selector that the labels do not meet.
unmet(selector, labels) := array.concat(
	[{"key": key, "steps": ["matchLabels", key]} | some key, value in selector.matchLabels; not labels[key] == value],
	[{"key": expression.key, "steps": ["matchExpressions", index]} |
		some index, expression in selector.matchExpressions
		fails(expression, labels)
	],
)

fails(expression, labels) if {
	expression.operator == "In"
	count(expression.values) > 0
	not object.get(labels, expression.key, null) in expression.values
}

fails(expression, labels) if {
	expression.operator == "NotIn"
	labels[expression.key] in expression.values
}

fails(expression, labels) if {
	expression.operator == "Exists"
	not labels[expression.key]
}

fails(expression, labels) if {
	expression.operator == "DoesNotExist"
	labels[expression.key]
}
