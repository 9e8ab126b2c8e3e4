# Judges the values that a second render has shown to change on their way through a template.
package fleetvet.lib.alterations

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

# The landings that do harm: nothing will read the author's value back from them.
harmful(alteration) := [landing | some landing in alteration.landings; harm(alteration, landing)]

harm(alteration, landing) := "the digits are lost when the file is loaded" if {
	alteration.lossy
} else := "printf was given a float" if {
	startswith(landing.printed, "%!")
} else := "it is printed with an exponent, and int makes 0 of that text" if {
	landing.printed == "0"
	regex.match(`^-?[1-9][0-9]*$`, alteration.text)
} else := "inside a string, so it is stored that way" if {
	landing.place in {"quoted", "text"}
	not is_whole_quantity(landing)
}

is_whole_quantity(landing) if {
	landing.place == "quoted"
	is_quantity(landing.path)
}

is_quantity(path) if paths.last(paths.parent(path)) in {"capacity", "hard", "limits", "requests"}

is_quantity(path) if paths.last(path) in {"averageValue", "sizeLimit"}

has_exponent(landing) if regex.match(`[0-9]e[-+][0-9]`, landing.printed)

# The key says that the value is a name, in which every digit counts.
is_version(path) if regex.match(`(?i)(tag|version)$`, paths.name(path))

# Names the first landing, and counts the others.
finding(alteration, landings, consequence) := outcome.finding(alteration.path, fault, consequence) if {
	fault := sprintf("%s %s lands in %s as %s%s%s", [
		paths.name(alteration.path),
		alteration.text,
		landings[0].template,
		landings[0].printed,
		at(landings[0].path),
		others(count(landings) - 1),
	])
}

at(path) := sprintf(", at %s", [paths.field(path)]) if {
	path != []
} else := ""

others(number) := sprintf(" and %d more", [number]) if {
	number > 0
} else := ""
