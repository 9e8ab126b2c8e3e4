# Resolves the references between objects, in time linear in the number of objects.
#
# A repository holds several environments. A directory may be one environment, or may only group one kind.
# So a name resolves to the object whose file is nearest, and to nothing if there is a tie. An object without a
# namespace may be given any when it is applied.
package fleetvet.lib.across.neighbours

import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.spelling

# Each of these lists {object, file, kind, namespace, name, detail}.
fleets := [entry(index) | some index, item in input.objects; item.facts.kind == "Fleet"]

autoscalers := certain([entry(index) | some index, item in input.objects; item.facts.kind == "FleetAutoscaler"])

allocations := certain([entry(index) | some index, item in input.objects; item.facts.kind == "GameServerAllocation"])

policies := [entry(index) | some index, item in input.objects; item.facts.kind == "GameServerAllocationPolicy"]

quotas := certain([entry(index) | some index, item in input.objects; item.facts.kind == "ResourceQuota"])

entry(index) := object.union(item.facts, {"object": index, "file": file_of(item)}) if item := input.objects[index]

# The objects of one build or release count as one file, in a directory of its own. So do those that a cluster
# stores in one namespace, whichever dump holds them.
file_of(item) := concat("/", [item.scope, "."]) if {
	item.scope != ""
} else := concat("/", [item.stored_in, "."]) if {
	is_string(item.stored_in)
} else := item.file

certain(entries) := [candidate | some candidate in entries; not is_uncertain(candidate)]

# An object is uncertain if a patch changes it, or if a value of the wrong type was left out of its facts.
is_uncertain(candidate) if [candidate.kind, candidate.name] in patches

is_uncertain(candidate) if candidate.mistyped

patches := {[item.facts.of, item.facts.name] | some item in input.objects; item.facts.kind == "Patch"}

# What is known of the GameServers of a Fleet, a set or a GameServer. Undefined if that is uncertain.
servers_of(owner) := summaries.unpacked(owner.detail) if not is_uncertain(owner)

# The Fleet of each autoscaler, by the autoscaler's index.
scaled_by := {autoscaler.object: fleet_for(autoscaler, autoscaler.detail.fleet) | some autoscaler in autoscalers}

# The Fleet that this name resolves to from the referrer. Undefined if there is none, or if it is ambiguous.
fleet_for(referrer, name) := fleet if {
	[fleet] := fleets_named[name]
	fleet.namespace in {referrer.namespace, ""}
} else := fleet if {
	[fleet] := fleets_named[name]
	referrer.namespace == ""
} else := fleet if {
	[fleet] := [same_name_at[[name, namespace, place]] |
		some place in places(referrer.file)
		some namespace in seen_from(referrer.namespace)
	][0]
}

has_fleet(referrer, name) if {
	fleet_for(referrer, name)
} else if {
	some namespace in seen_from(referrer.namespace)
	same_name_at[[name, namespace, ""]]
}

# The names of the Fleets in an object's namespace. Undefined if there are none.
fleet_names(referrer) := [names_in[namespace] | some namespace in seen_from(referrer.namespace)][0]

# Why the name resolves to no Fleet. Undefined unless the input suggests that the Fleet should be among the files.
missing_fleet(referrer, name) := reason if {
	not has_fleet(referrer, name)

	# A patch shows that the Fleet exists, perhaps in a remote base.
	not ["Fleet", name] in patches
	reason := why_missing(referrer, name)
}

why_missing(referrer, name) := sprintf("is in the namespace %q, not in %q", [namespace, referrer.namespace]) if {
	namespace := fleets_named[name][0].namespace
} else := concat("", ["is not among the files checked", hint(name, fleet_names(referrer))])

# Suggests a similar name, unless there are too many to compare.
hint(name, names) := spelling.hint(name, names) if {
	count(names) <= 50
} else := ""

# An index lists an object under both of these keys, and "*" stands for any namespace.
listed_under(namespace) := [namespace, "*"]

seen_from(namespace) := ["*"] if {
	namespace == ""
} else := [namespace, ""]

# The file, then each directory above it, then "".
places(file) := [concat("/", array.slice(steps, 0, length)) | some length in numbers.range(count(steps), 0)] if {
	steps := regex.split(`[/\\]`, file)
}

directory(file) := places(file)[1]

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
same_name_at := {key: found |
	some key in {pair[0] | some pair in placed}
	found := [pair[1] | some pair in placed; pair[0] == key]
}

placed := [[[name, namespace, place], fleet] |
	some name, same_name in fleets_named
	same_name[1]
	some fleet in same_name
	some place in places(fleet.file)
	some namespace in listed_under(fleet.namespace)
]
