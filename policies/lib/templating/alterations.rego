# Classifies the values that a template changes, which the loader finds by rendering twice.
# A landing is one place in the rendered output where such a value ends up.
package fleetvet.lib.templating.alterations

import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

# The landings from which the consumer cannot recover the value that the author wrote.
harmful(alteration) := [landing | some landing in alteration.landings; harm(alteration, landing)]

harm(alteration, landing) := "the digits are lost when the file is loaded" if {
	alteration.lossy
	not keeps_value(alteration, landing)
} else := "printf has no verb for it" if {
	startswith(landing.printed, "%!(")
} else := "printf was given a float" if {
	startswith(landing.printed, "%!")
} else := "it is printed with an exponent, and int makes 0 of that text" if {
	landing.printed == "0"
	is_whole(alteration)
} else := in_string(landing.path) if {
	landing.place in {"quoted", "text"}
	not is_same_quantity(alteration, landing)
	not is_same_float(alteration, landing)
}

# A round number beyond int64 is lost only in a conversion. YAML inside a string has no type that forces one.
keeps_value(alteration, landing) if {
	landing.place == "embedded"
	regex.match(`^-?[0-9.]+e\+[0-9]{2}$`, landing.printed)
	to_number(landing.printed) == to_number(alteration.text)
}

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

# The field does not take a number. That is a type error, which another rule reports.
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

# Quantities are compared by amount: 1.50Gi equals 1.5Gi.
is_same_quantity(alteration, landing) if {
	is_quantity(landing.path)
	regex.match(`^[0-9]+\.[0-9]*0$`, alteration.text)
	not has_exponent(landing)
}

# A consumer that parses a number reads "1" and 1.0 alike.
is_same_float(alteration, landing) if {
	landing.place == "quoted"
	regex.replace(alteration.text, `\.0+$`, "") == landing.printed
	not names_version(alteration, landing)
}

# A measurement that only loses trailing zeros keeps its meaning in any text.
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

# When a string holds YAML, the string's own key does not describe the values inside it.
names_version(_, landing) if {
	landing.place != "embedded"
	is_version(landing.path)
}

is_quantity(path) if paths.last(paths.parent(path)) in {"capacity", "hard", "limits", "requests"}

is_quantity(path) if paths.last(path) in {"averageValue", "sizeLimit"}

has_exponent(landing) if regex.match(`[0-9]e[-+][0-9]`, landing.printed)

# The key suggests an identifier, in which every digit matters.
is_version(path) if regex.match(`(?i)(tag|version)$`, paths.name(path))

# The message names the first landing and counts the others.
finding(alteration, landings, consequence) := object.union(found, advice(alteration, landings[0])) if {
	fault := sprintf("%s %s lands in %s as %s%s%s", [
		paths.name(alteration.path),
		alteration.text,
		landings[0].template,
		landings[0].printed,
		at(landings[0].path),
		others(count(landings) - 1),
	])
	found := outcome.finding(alteration.path, fault, consequence)
}

# All that must change for a clean run, in the value and in the template.
# Quotes around the value alone do not help where the output has it bare, since it is read as a number again.
advice(alteration, landing) := {"fix": "Put the value in quotes, and print it through quote in the template."} if {
	some other in alteration.landings
	is_refused_as_number(other)
} else := {"fix": sprintf("Use a number up to 9007199254740991%s. %s", [conversion(alteration), as_string])} if {
	integers.is_beyond_exact(alteration.text)
	some other in alteration.landings
	other.place == "bare"
} else := {"quote": true, "fix": "Put the value in quotes."} if {
	alteration.quotable
} else := {"fix": "Give printf a verb for each argument."} if {
	startswith(landing.printed, "%!(")
} else := {"fix": "Pass the value through int64, and give printf the verb %d."} if {
	startswith(landing.printed, "%!")
	is_exact(alteration)
} else := {"fix": "Put the value in quotes, and give printf the verb %s."} if {
	startswith(landing.printed, "%!")
} else := {"fix": "Print the value through int64 in the template."} if {
	is_exact(alteration)
} else := {"fix": "Put the value in quotes, and see that the templates which test or convert it take text."}

as_string := "If the field takes a string, put the value in quotes and print it through quote instead."

conversion(alteration) := ", and print it through int64 in the template" if {
	some landing in alteration.landings
	has_exponent(landing)
} else := ""

is_whole(alteration) if regex.match(`^-?[1-9][0-9]*$`, alteration.text)

is_exact(alteration) if {
	is_whole(alteration)
	not integers.is_beyond_exact(alteration.text)
}

at(path) := sprintf(", at %s", [paths.field(path)]) if {
	path != []
} else := ""

others(number) := sprintf(" and %d more", [number]) if {
	number > 0
} else := ""
