# Says why a reference's target is absent, where the input shows that it is not simply applied from elsewhere.
# Each reference gets at most one explanation, and each rule reports those of its own sort.
package fleetvet.lib.across.absent

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.opaque
import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.renaming
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.across.wiring
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings(wanted) := {object.union(wiring.finding(referrer, use, why.fault), object.get(why, "more", {})) |
	some [referrer, use, why] in explained
	why.sort == wanted
}

explained := [[referrer, use, explain(referrer, use)] |
	some [referrer, use] in wiring.unresolved

	# references/binding-subject reports these.
	use.path[0] != "subjects"
	not renamed(referrer, use)
]

# The target under the name that kustomize has given it. One of another build must have the referrer's own affixes.
renamed(referrer, use) := target if {
	referrer.kustomized

	# kustomize itself updates the names in a binding.
	not endswith(referrer.kind, "Binding")
	not use.name in {one.name | some one in targets.beside(referrer, use.kind)}
	target := renaming.renamed(referrer, use.name, [one | some one in by_build[referrer.build]; one.kind == use.kind])
} else := target if {
	referrer.kustomized
	use.namespace != ""
	target := [one |
		some one in by_namespace[[use.kind, use.namespace]]
		contains(one.name, use.name)
		not startswith(one.name, use.name)
		renaming.has_affixes_of(one.name, use.name, referrer.name)
		not wiring.is_used(one)
	][0]
}

explain(referrer, use) := {"sort": "near miss", "fault": miss.fault, "more": via} if {
	not use.kind in flux_and_argo_kinds
	miss := missed(referrer, use)
	not miss.target.copied
	not wiring.is_used(miss.target)
	via := targets.via(miss.target, miss.path, sprintf("where that %s is defined", [use.kind]))
} else := why if {
	not input.objects[referrer.object].borrowed
	not input.objects[referrer.object].unlisted

	# removal/still-needed reports these.
	not [use.kind, use.name] in removed
	not use.kind in with_unknown_names
	others := object.get(elsewhere, [[use.kind, use.name]], {})
	not others.unrelated
	why := explain_lack(referrer, use, others)
}

# One of these has often just the name of its neighbour with another ending, so a slip proves little.
flux_and_argo_kinds := references.written_only | {"Bucket", "ExternalArtifact", "GitRepository", "HelmChart"}

# A chart makes the ConfigMaps that it mounts, so there a forgotten prefix or suffix counts too.
missed(referrer, use) := miss if {
	miss := near_miss.of(referrer, use.kind, use.namespace, use.name)
} else := near_miss.misnamed(use.name, target) if {
	referrer.rendered
	use.kind == "ConfigMap"
	target := [one |
		some one in targets.beside(referrer, use.kind)
		is_affixed(use.name, one.name)
		not wiring.is_used(one)
	][0]
}

is_affixed(name, other) if {
	some [short, long] in [[name, other], [other, name]]
	contains(concat("", ["-", long, "-"]), concat("", ["-", short, "-"]))
}

explain_lack(referrer, use, others) := {"sort": "unlisted", "fault": fault, "more": via} if {
	not is_applied_by_hand(others.unlisted)
	fault := sprintf("%s is in the repository, but no kustomization of this deployment lists it", [title(use)])
	via := targets.via(others.unlisted, ["metadata", "name"], "where it is defined")
} else := {"sort": "missing", "fault": why_missing(use, deployed)} if {
	use.kind in references.written_only
	input.objects[referrer.object].whole_input
	count(opaque.present & references.any_makers) == 0
	deployed := by_kind[use.kind]

	# One without a namespace may be given any.
	not [use.name, ""] in {[one.name, one.namespace] | some one in deployed}
} else := object.union(why_unmade(referrer, use, others), {"sort": "unmade"}) if {
	use.kind in {"ConfigMap", "Secret"}
	use.otherwise != references.in_pods.LocalObjectReference.name[1]
	opaque.is_closed(referrer)
	not others.unlisted
}

# A Secret in plain text is kept out of a build on purpose: it is a sample, or someone fills it in and applies it.
is_applied_by_hand(other) if {
	some fact in other.facts
	fact.kind == "Target"
	target := json.unmarshal(fact.packed)
	target.kind == "Secret"
	not target.encrypted
}

is_applied_by_hand(other) if {
	some fact in other.facts
	[fact.kind, fact.of] == ["Patch", "Secret"]
}

why_missing(use, deployed) := sprintf("%s is in the namespace %s, not in %s", [title(use), there, here]) if {
	there := text.show([one.namespace | some one in deployed; one.name == use.name][0])
	here := text.show(use.namespace)
} else := sprintf("nothing deploys %s%s", [title(use), spelling.hint(use.name, names)]) if {
	names := {one.name | some one in deployed; targets.may_share(use.namespace, one.namespace)}
	count(names) <= 200
} else := sprintf("nothing deploys %s", [title(use)])

why_unmade(referrer, use, others) := {"fault": fault, "more": via} if {
	{use.name} == {name | some [kind, name] in lacking[referrer.build]; kind == use.kind}
	made := [one | some one in by_build[referrer.build]; one.kind == use.kind]
	[spare] := [one | some one in made; is_spare(use, one); is_alike(use.name, one, count(made))]
	fault := sprintf("nothing makes %s, and nothing reads the %s %s of the same build", [
		title(use),
		use.kind,
		text.show(spare.name),
	])
	via := targets.via(spare, object.get(spare, ["made", "path"], ["metadata", "name"]), "where that one is named")
} else := {"fault": fault, "more": targets.via(others.sibling, ["metadata", "name"], "where one of them makes it")} if {
	not is_applied_by_hand(others.sibling)
	fault := sprintf("%s is made for %s of this %s, but not for this one", [
		title(use),
		text.counted(others.sibling.count, "other deployment"),
		referrer.kind,
	])
} else := {"fault": sprintf("%s is named after the release, but the chart does not make it", [title(use)])} if {
	referrer.rendered
	use.kind == "ConfigMap"
	startswith(use.name, concat("", [referrer.release, "-"]))
}

is_spare(use, target) if {
	targets.may_share(use.namespace, target.namespace)
	not wiring.is_used(target)
	not target.copied
	not target.discovered
}

# The only one that the build makes may have any name. One of several, or its maker, must have all words but one.
is_alike(_, _, 1)

is_alike(sought, target, _) if {
	some name in [renaming.without_hash(target.name), object.get(target, ["maker", "name"], "")]
	[ours, theirs] := [words(sought), words(name)]
	count(ours & theirs) > 0
	max([count(ours - theirs), count(theirs - ours)]) <= 1
}

words(name) := {word | some word in regex.split(`[-_.]`, name)}

title(use) := sprintf("%s %s", [use.kind, text.show(use.name)])

removed := {[item.facts.of, item.facts.name] | some item in input.objects; item.facts.kind == "Removed"}

# A name that is filled in later may be any.
with_unknown_names := {target.kind | some target in targets.in_run; regex.match(`[${]`, target.name)}

# By [kind, name] and then by relation, the objects outside this deployment that have a name which it lacks.
elsewhere := {key: found |
	some key in {[one.of, one.name] | some one in holders}
	found := {one.relation: one | some one in holders; [one.of, one.name] == key}
}

holders := [object.union(item.facts, {"object": index}) |
	some index, item in input.objects
	item.facts.kind == "Elsewhere"
]

by_kind := {kind: found |
	some kind in references.written_only
	found := [one | some one in targets.in_run; one.kind == kind; not input.objects[one.object].unlisted]
	count(found) > 0
}

by_build := {build: found |
	some build in {referrer.build | some [referrer, _, []] in wiring.resolved}
	found := [one | some one in targets.in_run; one.build == build]
}

by_namespace := {key: found |
	some key in {[use.kind, use.namespace] | some [_, use, []] in wiring.resolved}
	found := [one | some one in targets.in_run; [one.kind, one.namespace] == key]
	count(found) <= renaming.limit
}

lacking := {build: names |
	some build in {referrer.build | some [referrer, _] in wiring.unresolved}
	names := {[use.kind, use.name] | some [referrer, use] in wiring.unresolved; referrer.build == build}
}
