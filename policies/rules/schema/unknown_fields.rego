# METADATA
# title: Every field must exist
# description: |
#   Field names are case-sensitive. kubectl's strict validation refuses an unknown one; other clients
#   silently drop it.
# custom:
#   severity: error
#   fix: Correct the name, move the field, or remove it.
#   partial: true
package fleetvet.rules.schema.unknown_fields

import data.fleetvet.lib.applied
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(problem.path, fault, consequence), details) if {
	some problem in views.problems.unknown
	name := paths.last(problem.path)

	# Directives of a strategic merge patch.
	not startswith(name, "$")

	hint := advice(problem, name)
	not may_be_newer(problem, hint)
	fault := sprintf("unknown field %s%s", [text.show(name), hint])
	details := {"key": true, "covers": covered(problem, name)}
}

# The field is neither misspelt nor misplaced, so schema/unrecognized warns of it.
may_be_newer(problem, "") if {
	kinds.is_gitops
	problem.path[0] == "spec"
}

default consequence := "refused on apply, or dropped if validation is not strict"

consequence := "silently dropped" if {
	views.kind == "GameServerAllocation"
} else := {"client-side": "silently dropped", "server-side": "refused on apply"}[applied.method] if {
	applied.tool == "argo"
} else := "silently dropped" if {
	applied.tool == "flux"
	kinds.is_built_in_group(kinds.group)
}

types := shape.table().types

advice(problem, name) := sprintf("; did you mean %q?", [meant(problem, name)]) if {
	endswith(lower(meant(problem, name)), lower(name))
} else := "; move what it holds up one level" if {
	is_wrapper(problem, name)
} else := sprintf("; it belongs under %s", [paths.field(written)]) if {
	written := array.concat(applied.template, home(problem, name))
	written != []
} else := "; it belongs at the top level" if {
	home(problem, name) == []
} else := spelling.hint(name, object.keys(types[problem["in"]].fields))

meant(problem, name) := min(longer) if {
	# For example, name written for secretName, or path for mountPath.
	count(name) >= 3
	longer := {field |
		some field, _ in types[problem["in"]].fields
		endswith(lower(field), lower(name))
		beside(problem, field) in required
	}
} else := spelling.nearest(name, object.keys(types[problem["in"]].fields))

required := {problem.path | some problem in views.problems.required}

# The field is an extra level of nesting: everything inside it belongs in its parent.
is_wrapper(problem, name) if {
	is_object(problem.value)
	count(problem.value) > 0
	not meant(problem, name)
	every field in object.keys(problem.value) {
		types[problem["in"]].fields[field]
		is_missing(beside(problem, field))
	}
}

# The misspelling also causes the missing-field findings for the intended names.
covered(problem, name) := [problem.path, beside(problem, meant(problem, name))] if {
	is_missing(beside(problem, meant(problem, name)))
} else := array.concat([problem.path], [beside(problem, field) | some field, _ in problem.value]) if {
	is_wrapper(problem, name)
} else := [problem.path, array.concat(home(problem, name), [name])] if {
	home(problem, name)
} else := [problem.path]

beside(problem, field) := array.concat(paths.parent(problem.path), [field])

is_missing(path) if object.get(views.resource, path, null) == null

# The nearest place above or below that has a field of this name, unless the field is set there.
home(problem, name) := nearest if {
	here := paths.parent(problem.path)
	candidates := {[abs(count(place) - count(here)), is_given, place] |
		some place in places(here, problem["in"], name)
		is_given := object.get(views.resource, array.concat(place, [name]), null) != null
	}

	[_, is_taken, nearest] := min(candidates)
	not is_taken
}

places(here, type, name) := written | unwritten if {
	written := {place | some place in places_with[name]; in_line(here, place)}
	unwritten := {array.concat(here, [child]) |
		some child, field in types[type].fields
		types[field.name].fields[name]
	}
}

in_line(here, place) if paths.is_under(here, place)

in_line(here, place) if paths.is_under(place, here)

# A comprehension, since OPA would evaluate a partial rule again for each field that has no place.
places_with := {name: found |
	some name in {paths.last(problem.path) | some problem in views.problems.unknown}
	found := {node.path |
		some type, nodes in views.nodes
		types[type].fields[name]

		# A few candidates are enough for a hint, and the limit keeps many misplaced fields cheap.
		some node in array.slice(nodes, 0, 20)
	}
}
