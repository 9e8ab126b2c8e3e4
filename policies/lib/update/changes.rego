# How the stored object differs before and after an update.
package fleetvet.lib.update.changes

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

# The outermost differences at or below a field, sorted by path.
# Each has a path, an old and a new value; null means absent.
at(field) := [change |
	old := outline(object.get(input.update.old, field, null))
	new := outline(object.get(input.update.new, field, null))
	different := {path |
		some path in (object.keys(old) | object.keys(new))
		not is_same(array.concat(field, path), object.get(old, [path], null), object.get(new, [path], null))
	}

	some path in different
	not is_below_one_of(path, different)
	change := {
		"path": array.concat(field, path),
		"old": object.get(old, [path], null),
		"new": object.get(new, [path], null),
	}
	not is_unknown(change.path)
]

# Each part of a value by its path. A list stands for its length and a map for nothing, since their items are parts too.
outline(value) := {path: summary(part) |
	# The path is the key of the result, which Regal overlooks.
	# regal ignore:walk-no-path
	walk(value, [path, part])
	not part in {null, []}
}

summary(part) := {"items": count(part)} if {
	is_array(part)
} else := {} if {
	is_object(part)
} else := part

is_same(_, old, new) if old == new

is_same(path, old, new) if {
	is_quantity(path)
	is_string(old)
	is_string(new)
	bigint.cmp(k8s.parse_quantity(old).milli, k8s.parse_quantity(new).milli) == 0
}

is_quantity(path) if {
	path[count(path) - 3] == "resources"
	path[count(path) - 2] in {"requests", "limits"}
}

is_quantity(path) if array.slice(path, count(path) - 3, count(path) - 1) == ["spec", "overhead"]

is_quantity(path) if array.slice(path, count(path) - 2, count(path)) in {
	["emptyDir", "sizeLimit"],
	["resourceFieldRef", "divisor"],
}

is_below_one_of(path, others) if {
	some length, _ in path
	array.slice(path, 0, length) in others
}

# A value that is filled in later may turn out the same.
is_unknown(path) if {
	some unknown in input.update.unknown
	paths.is_under(path, unknown)
}

# The first change in words, as in `app changes from "a" to "b"`, and how many others there are.
described(found) := sentence(found[0]) if {
	count(found) == 1
} else := sprintf("%s, with %s", [sentence(found[0]), text.counted(count(found) - 1, "other change")])

sentence(change) := sprintf("%s goes from %s to %d", [name, before, length(change.new)]) if {
	name := paths.name(change.path)
	some value in [change.old, change.new]
	value.items
	before := text.counted(length(change.old), "item")
} else := sprintf("%s is added", [named(change.path, change.new)]) if {
	change.old == null
} else := sprintf("%s is removed", [named(change.path, change.old)]) if {
	change.new == null
} else := sprintf("%s changes from %s to %s", [paths.name(change.path), text.show(change.old), text.show(change.new)])

length(value) := value.items if {
	is_object(value)
} else := 0

named(path, value) := paths.name(path) if {
	is_object(value)
} else := sprintf("%s %s", [paths.name(path), text.show(value)])

# It yields, since a value of the wrong type looks as if it were removed.
refused(path, fault) := object.union(outcome.finding(path, fault, "the update is refused"), {"yields": true})
