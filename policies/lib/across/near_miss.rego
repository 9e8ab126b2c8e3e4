# Finds the object that a reference to an absent one was probably meant for. It lies in the same directory or build.
package fleetvet.lib.across.near_miss

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

# {target, path, fault}, where the path is the target's field that differs. Undefined if the name resolves.
of(referrer, kind, namespace, name) := miss if {
	targets.named(referrer, kind, namespace, name) == []
	not [kind, name] in neighbours.patches
	miss := nearest(targets.beside(referrer, kind), namespace, name)
}

nearest(candidates, namespace, name) := {"target": target, "path": ["metadata", "namespace"], "fault": fault} if {
	target := [one | some one in candidates; one.name == name][0]
	not contains(concat("", [namespace, target.namespace]), "$")
	fault := sprintf("%s %s is in the namespace %s, not in %s", [
		target.kind,
		text.show(name),
		text.show(target.namespace),
		text.show(namespace),
	])
} else := misnamed(name, target) if {
	target := [one | some one in candidates; is_slip(name, one.name); targets.may_share(namespace, one.namespace)][0]
}

misnamed(name, target) := {"target": target, "path": ["metadata", "name"], "fault": fault} if {
	fault := sprintf("no %s is named %s; did you mean %s?", [target.kind, text.show(name), text.show(target.name)])
}

# Two names differ only in their punctuation, or by one letter of a word.
# Names such as db-1 and db-2, or eu-a and eu-b, are a series.
is_slip(name, other) if {
	name != other
	regex.replace(lower(name), `[-_.]`, "") == regex.replace(lower(other), `[-_.]`, "")
}

is_slip(name, other) if {
	abs(count(name) - count(other)) <= 1
	[words, others] := [regex.split(`[-_.:]`, name), regex.split(`[-_.:]`, other)]
	count(words) == count(others)
	[[word, meant]] := [[one, others[i]] | some i, one in words; one != others[i]]
	count(word) + count(meant) >= 9
	count(word) <= 64
	regex.replace(word, `[0-9]`, "") != regex.replace(meant, `[0-9]`, "")
	spelling.is_typo(word, meant)
}
