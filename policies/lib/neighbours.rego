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

autoscalers := unpatched([entry(index) | some index, item in input.objects; item.facts.kind == "FleetAutoscaler"])

allocations := [entry(index) | some index, item in input.objects; item.facts.kind == "GameServerAllocation"]

policies := [entry(index) | some index, item in input.objects; item.facts.kind == "GameServerAllocationPolicy"]

quotas := unpatched([entry(index) | some index, item in input.objects; item.facts.kind == "ResourceQuota"])

entry(index) := object.union(input.objects[index].facts, {"object": index, "file": input.objects[index].file})

unpatched(entries) := [candidate | some candidate in entries; not is_patched(candidate)]

is_patched(candidate) if [candidate.kind, candidate.name] in patches

patches := {[item.facts.of, item.facts.name] | some item in input.objects; item.facts.kind == "Patch"}

# What is known of the GameServers of a Fleet, a set or a GameServer. Undefined if a patch changes it.
servers_of(owner) := facts.unpacked(owner.detail) if not is_patched(owner)

# The Fleet of this name that an object means. Undefined if there is none, or no single one.
fleet_for(referrer, name) := entry(min(nearest)) if {
	nearest := [found |
		some place in places(referrer.file)
		some namespace in seen_from(referrer.namespace)
		found := fleets_at[[name, namespace, place]]
	][0]
	count(nearest) == 1
}

# Why no Fleet of this name is in reach, if the input should have shown one.
missing_fleet(referrer, name) := reason if {
	not has_fleet(referrer, name)
	reason := why_missing(referrer, name)
}

has_fleet(referrer, name) if {
	some namespace in seen_from(referrer.namespace)
	fleets_at[[name, namespace, ""]]
}

has_fleets(referrer) if {
	some namespace in seen_from(referrer.namespace)
	names_in[namespace]
}

why_missing(referrer, name) := sprintf("is in the namespace %q, not in %q", [namespace, referrer.namespace]) if {
	namespace := input.objects[min(fleets_named[name])].facts.namespace
} else := concat("", ["is not among the files checked", hint(name, names)]) if {
	names := [names_in[namespace] | some namespace in seen_from(referrer.namespace)][0]
}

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

# OPA evaluates a partial rule anew for each key that is looked up, so each index is read through a complete rule.
fleets_named := by_name

by_name[fleet.name] contains fleet.object if some fleet in fleets

names_in := by_namespace

by_namespace[namespace] contains fleet.name if {
	some fleet in fleets
	some namespace in listed_under(fleet.namespace)
}

fleets_at := by_place

by_place[[fleet.name, namespace, ""]] contains fleet.object if {
	some fleet in fleets
	some namespace in listed_under(fleet.namespace)
}

by_place[[fleet.name, namespace, place]] contains fleet.object if {
	some fleet in fleets
	count(fleets_named[fleet.name]) > 1
	some place in places(fleet.file)
	some namespace in listed_under(fleet.namespace)
}
