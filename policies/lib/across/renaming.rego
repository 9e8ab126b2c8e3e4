# Recognises an object that a build has renamed, from the name that another object still gives it.
package fleetvet.lib.across.renaming

fix := concat(" ", [
	"Add a nameReference for this field under the kustomization's configurations,",
	"or give the name as it is built.",
])

# With more candidates than this, none is compared, so that the time stays linear.
limit := 100

# The entry of the referrer's own scope whose name is the given one with a prefix, a suffix or a generator's hash.
# kustomize gives the referrer the same prefix and suffix.
renamed(referrer, name, candidates) := found[0] if {
	scope := input.objects[referrer.object].scope
	scope != ""
	count(candidates) <= limit
	found := [candidate |
		some candidate in candidates
		contains(candidate.name, name)
		candidate.name != name
		input.objects[candidate.object].scope == scope
		has_affixes_of(without_hash(candidate.name), name, referrer.name)
	]
}

# kustomize's hash has ten characters, without vowels and without the digits that look like them.
without_hash(name) := regex.replace(name, `-[245-9bcdfghkmt]{10}$`, "")

has_affixes_of(built, name, referrer) if {
	some start in indexof_n(built, name)
	startswith(referrer, substring(built, 0, start))
	suffix := substring(built, start + count(name), -1)
	endswith(referrer, suffix)
	count(referrer) > start + count(suffix)
}

via(entry) := {"object": entry.object, "path": ["metadata", "name"], "note": note} if {
	note := sprintf("where the %s gets its name", [entry.kind])
}
