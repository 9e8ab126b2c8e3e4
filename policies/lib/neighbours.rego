# Finds the objects that an object refers to, in time that grows only with their number.
#
# A repository holds several environments, and a folder may be one of them or just a drawer for one kind.
# So a name means the object whose file is nearest, and nothing if that is a tie. An object without a
# namespace may be given any when it is applied.
package fleetvet.lib.neighbours

import data.fleetvet.lib.facts
import data.fleetvet.lib.spelling

# Each of these lists {object, file, kind, namespace, name, detail}.
fleets := [entry(index) | some index, item in input.objects; item.facts.kind == "Fleet"]

autoscalers := certain([entry(index) | some index, item in input.objects; item.facts.kind == "FleetAutoscaler"])

allocations := certain([entry(index) | some index, item in input.objects; item.facts.kind == "GameServerAllocation"])

policies := [entry(index) | some index, item in input.objects; item.facts.kind == "GameServerAllocationPolicy"]

quotas := certain([entry(index) | some index, item in input.objects; item.facts.kind == "ResourceQuota"])

entry(index) := object.union(input.objects[index].facts, {"object": index, "file": input.objects[index].file})

certain(entries) := [candidate | some candidate in entries; not is_uncertain(candidate)]

# A patch changes it, or a value of the wrong type was left out of its facts.
is_uncertain(candidate) if [candidate.kind, candidate.name] in patches

is_uncertain(candidate) if candidate.garbled

patches := {[item.facts.of, item.facts.name] | some item in input.objects; item.facts.kind == "Patch"}

# What is known of the GameServers of a Fleet, a set or a GameServer. Undefined if that is uncertain.
servers_of(owner) := facts.unpacked(owner.detail) if not is_uncertain(owner)

# The Fleet of each autoscaler, by the autoscaler's index.
scaled_by := {autoscaler.object: fleet_for(autoscaler, autoscaler.detail.fleet) | some autoscaler in autoscalers}

# The Fleet of this name that an object means. Undefined if there is none, or no single one.
fleet_for(referrer, name) := fleet if {
	[fleet] := fleets_named[name]
	fleet.namespace in {referrer.namespace, ""}
} else := fleet if {
	[fleet] := fleets_named[name]
	referrer.namespace == ""
} else := fleet if {
	[fleet] := [namesakes_at[[name, namespace, place]] |
		some place in places(referrer.file)
		some namespace in seen_from(referrer.namespace)
	][0]
}

has_fleet(referrer, name) if {
	fleet_for(referrer, name)
} else if {
	some namespace in seen_from(referrer.namespace)
	namesakes_at[[name, namespace, ""]]
}

# The names of the Fleets in an object's namespace. Undefined if there are none.
fleet_names(referrer) := [names_in[namespace] | some namespace in seen_from(referrer.namespace)][0]

# Why no Fleet of this name is in reach, if the input should have shown one.
missing_fleet(referrer, name) := reason if {
	not has_fleet(referrer, name)

	# A patch shows that the Fleet exists, perhaps in a remote base.
	not ["Fleet", name] in patches
	reason := why_missing(referrer, name)
}

why_missing(referrer, name) := sprintf("is in the namespace %q, not in %q", [namespace, referrer.namespace]) if {
	namespace := fleets_named[name][0].namespace
} else := concat("", ["is not among the files checked", hint(name, fleet_names(referrer))])

# Comparing with every name would not scale.
hint(name, names) := spelling.hint(name, names) if {
	count(names) <= 50
} else := ""

# An index lists an object under both of these keys, and "*" stands for any namespace.
listed_under(namespace) := [namespace, "*"]

seen_from(namespace) := ["*"] if {
	namespace == ""
} else := [namespace, ""]

# The file, then each folder above it, then "".
places(file) := [concat("/", array.slice(steps, 0, length)) | some length in numbers.range(count(steps), 0)] if {
	steps := regex.split(`[/\\]`, file)
}

folder(file) := places(file)[1]

# OPA fills an index of this form in one pass, as long as the inner comprehension takes only the key from
# outside. Grouping with `index[key] contains value` takes quadratic time.
fleets_named := {name: found |
	some name in {fleet.name | some fleet in fleets}
	found := [fleet | some fleet in fleets; fleet.name == name]
}

names_in := {namespace: names |
	some namespace in ({"*"} | {fleet.namespace | some fleet in fleets})
	names := {fleet.name | some fleet in fleets; some key in listed_under(fleet.namespace); key == namespace}
	count(names) > 0
}

# Fleets that share a name, by [name, namespace, place].
namesakes_at := {key: found |
	some key in {pair[0] | some pair in placed}
	found := [pair[1] | some pair in placed; pair[0] == key]
}

placed := [[[name, namespace, place], fleet] |
	some name, namesakes in fleets_named
	namesakes[1]
	some fleet in namesakes
	some place in places(fleet.file)
	some namespace in listed_under(fleet.namespace)
]
