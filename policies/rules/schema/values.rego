# METADATA
# title: A value must be one that its field allows
# description: |
#   Covers enums, ranges, lengths, name formats, the sizes of lists and maps, and names that must be
#   unique.
# custom:
#   severity: error
#   fix: Use a value that the message allows.
#   partial: true
package fleetvet.rules.schema.values

import data.fleetvet.lib.agones.mutation
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(problem, fault) if {
	some problem in views.problems.enum
	not features.gate_of_value(problem)
	not may_be_newer(problem)
	fault := sprintf("%s is not %s%s", [
		subject(problem),
		text.either(problem.allowed),
		spelling.hint(problem.value, problem.allowed),
	])
}

findings contains finding(problem, sprintf("%s must be %s", [subject(problem), bounds(problem)])) if {
	some problem in views.problems.range
}

findings contains finding(problem, formats.fault(paths.name(problem.path), problem.format, problem.value)) if {
	some problem in views.problems.format
}

findings contains finding(problem, sprintf("%s is not %s", [subject(problem), problem.hint])) if {
	some problem in views.problems.pattern
}

findings contains finding(problem, fault) if {
	some problem in views.problems.length
	fault := sprintf("%s has %d characters; the limit is %d", [subject(problem), count(problem.value), problem.max])
}

findings contains outcome.invalid(problem.path, fault) if {
	some problem in views.problems.items
	not mutation.passes(problem)
	fault := sprintf("%s has %s, but must have %s", [
		paths.name(problem.path),
		text.counted(count(problem.value), "item"),
		bounds(problem),
	])
}

findings contains outcome.invalid(problem.path, sprintf("%s is given twice", [subject(problem)])) if {
	some problem in views.problems.duplicate

	# Nothing refuses two Agones ports of one name; agones/port-names warns of them.
	problem["in"] != "GameServerSpec"
	not pods.is_repeated_variable(problem)
}

# The value is not misspelt, so schema/unrecognized warns of it.
may_be_newer(problem) if {
	kinds.is_gitops
	not spelling.nearest(problem.value, problem.allowed)
}

finding(problem, fault) := object.union(mutation.finding(problem, fault), {"covers": [problem.path]}) if {
	not mutation.passes(problem)
}

subject(problem) := sprintf("%s %s", [paths.name(problem.path), text.show(problem.value)])

bounds(problem) := text.show(problem.min) if {
	problem.min == problem.max
} else := sprintf("from %s to %s", [text.show(problem.min), text.show(problem.max)]) if {
	{"min", "max"} & object.keys(problem) == {"min", "max"}
} else := sprintf("at least %s", [text.show(problem.min)]) if {
	"min" in object.keys(problem)
} else := sprintf("at most %s", [text.show(problem.max)])
