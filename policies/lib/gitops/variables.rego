# What the rules on Flux's variables share. A note is an entry of input.source.gitops.substitutions.
package fleetvet.lib.gitops.variables

import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling

# It points at the key, which stands where the variable is used, and not where it is set.
finding(note, fault, consequence) := object.union(outcome.finding(note.path, fault, consequence), {"key": true})

# The fault of the variables that have no value, other than a script's own.
unset(note) := sprintf("no value is set for %s%s", [listed(names), hint]) if {
	names := [name | some name in note.unset; not is_assigned(name, note.written)]
	hint := spelling.hint(names[0], object.get(note, "set", []))
}

# The text is a script that gives the name a value. NAME=${NAME} only passes on a value from outside.
is_assigned(name, script) if {
	regex.match(`^\w+$`, name)
	some match in regex.find_all_string_submatch_n(sprintf(assignment, [name, name, name]), script, -1)
	not contains(match[0], concat("", ["${", name]))
}

assignment := `(?m)(?:^|[;&(]|\b(?:export|local|readonly|do|then) )\s*%s=[^\n;]*|\bfor %s in\b|\bread (?:-r )?%s\b`

listed(names) := concat(", ", [sprintf("${%s}", [name]) | some name in array.slice(names, 0, 5)])
