# Judges the values that a second render has shown to change on their way through a template.
package fleetvet.lib.alterations

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

# The landings that do harm: nothing will read the author's value back from them.
harmful(alteration) := [landing | some landing in alteration.landings; harm(alteration, landing)]

harm(alteration, landing) := "the digits are lost when the file is loaded" if {
	alteration.lossy
} else := derivation(landing) if {
	landing.place == "derived"
} else := "printf has no verb for it" if {
	startswith(landing.printed, "%!(")
} else := "printf was given a float" if {
	startswith(landing.printed, "%!")
} else := "it is printed with an exponent, and int makes 0 of that text" if {
	landing.printed == "0"
	regex.match(`^-?[1-9][0-9]*$`, alteration.text)
} else := in_string(landing.path) if {
	landing.place in {"quoted", "text"}
	not is_same_quantity(alteration, landing)
	not is_same_float(alteration, landing)
}

derivation(landing) := "a template works on its text, which has an exponent, and takes another branch" if {
	landing.printed == ""
	not landing.meant
} else := sprintf("a template works on its text, which has an exponent, and prints %q instead of %q", [
	landing.printed,
	object.get(landing, "meant", ""),
])

in_string(path) := "inside a string, so it is stored that way" if {
	takes_any_text(path)
} else := "inside a string, so it is refused, or stored that way"

takes_any_text(path) if paths.last(paths.parent(path)) in {"annotations", "args", "command"}

takes_any_text(path) if {
	paths.last(path) == "value"
	path[count(path) - 3] == "env"
}

takes_any_text(path) if {
	count(path) == 2
	path[0] in {"data", "stringData"}
}

# No number is read back here: the type of the field is at fault, and another rule says so.
is_refused_as_number(landing) if {
	landing.place == "bare"
	takes_any_text(landing.path)
}

is_refused_as_number(landing) if {
	landing.place == "bare"
	is_label(landing.path)
}

is_label(path) if paths.last(paths.parent(path)) in {"labels", "matchLabels"}

is_same_quantity(_, landing) if {
	landing.place == "quoted"
	is_quantity(landing.path)
}

# 1.50Gi is 1.5Gi.
is_same_quantity(alteration, landing) if {
	is_quantity(landing.path)
	regex.match(`^[0-9]+\.[0-9]*0$`, alteration.text)
	not has_exponent(landing)
}

# "1" for 1.0 is the same to whatever reads a number from it.
is_same_float(alteration, landing) if {
	landing.place == "quoted"
	regex.replace(alteration.text, `\.0+$`, "") == landing.printed
	not names_version(alteration, landing)
}

# So is a measure without its last zeros, in any text.
is_same_float(alteration, landing) if {
	landing.place in {"quoted", "text"}
	regex.match(`^[0-9]+\.[0-9]*0$`, alteration.text)
	trim_suffix(trim_right(alteration.text, "0"), ".") == landing.printed
	is_measure(alteration)
	not names_version(alteration, landing)
	not paths.last(landing.path) == "image"
}

is_measure(alteration) if startswith(alteration.text, "0.")

is_measure(alteration) if regex.match(measures, paths.name(alteration.path))

measures := `(?i)(factor|interval|multiplier|percent(age)?|rate|ratio|sampl(e|ing)|seconds|threshold|timeout|weight)$`

names_version(alteration, _) if is_version(alteration.path)

# The key of a string says nothing of the YAML inside it.
names_version(_, landing) if {
	landing.place != "embedded"
	is_version(landing.path)
}

is_quantity(path) if paths.last(paths.parent(path)) in {"capacity", "hard", "limits", "requests"}

is_quantity(path) if paths.last(path) in {"averageValue", "sizeLimit"}

has_exponent(landing) if regex.match(`[0-9]e[-+][0-9]`, landing.printed)

# The key says that the value is a name, in which every digit counts.
is_version(path) if regex.match(`(?i)(tag|version)$`, paths.name(path))

# Names the first landing, and counts the others.
finding(alteration, landings, consequence) := outcome.finding(alteration.path, fault, consequence) if {
	fault := sprintf("%s %s %s%s%s", [
		paths.name(alteration.path),
		alteration.text,
		arrival(landings[0]),
		at(landings[0].path),
		others(count(landings) - 1),
	])
}

arrival(landing) := sprintf("changes %s", [landing.template]) if {
	landing.place == "derived"
} else := sprintf("lands in %s as %s", [landing.template, landing.printed])

at(path) := sprintf(", at %s", [paths.field(path)]) if {
	path != []
} else := ""

others(number) := sprintf(" and %d more", [number]) if {
	number > 0
} else := ""
