# The defaults and enum entries of a params.yaml, and how KUDO converts each.
package fleetvet.lib.kudo.param_values

import data.fleetvet.lib.kudo.param_types
import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.text

# Each is {path, content, noun, name, type, parameter}, where parameter is the path of its entry.
items contains item(parameter, parameter["default"], "default") if some parameter in params.parameters

items contains item(parameter, entry, "enum entry") if {
	some parameter in params.parameters
	is_array(parameter.enum.content)
	some i, content in parameter.enum.content
	content != null
	entry := {"path": array.concat(parameter.enum.path, [i]), "content": content}
}

item(parameter, field, noun) := object.union(field, {
	"noun": noun,
	"name": params.name_of(parameter),
	"type": params.type_of(parameter),
	"parameter": parameter.path,
})

defaults[one.parameter] := one if {
	some one in items
	one.noun == "default"
}

entries[one.parameter] contains one if {
	some one in items
	one.noun == "enum entry"
}

# Names a value in messages, as in "default 432000000 of SEGMENT_MS".
subject(one) := sprintf("%s %s of %s", [one.noun, written(one), one.name])

written(one) := params.spellings[one.path].text if {
	params.spellings[one.path]
} else := text.show(one.content)

is_refused(one) if not param_types.takes(one.type, one.content)

# Templates receive the value in a different spelling.
is_changed(one) if {
	params.spellings[one.path].text != params.spellings[one.path].printed
	not is_refused(one)
	not is_meant_as_boolean(one)
}

# The new spelling parses to the same value of the parameter's type.
keeps_meaning(one) if lower(params.spellings[one.path].text) == params.spellings[one.path].printed

keeps_meaning(one) if {
	one.type == "number"
	not contains(params.spellings[one.path].printed, "e")
	not regex.match(`^[-+]?0[0-9]`, params.spellings[one.path].text)
}

is_meant_as_boolean(one) if {
	is_boolean(one.content)
	one.type == "boolean"
}

is_meant_as_boolean(one) if {
	is_boolean(one.content)
	params.spellings[one.path].text != params.spellings[one.path].printed
	some how in ["comparison", "toggle"]
	params.uses[how][one.name]
}

needs_quotes(one) if is_changed(one)

needs_quotes(one) if {
	is_refused(one)
	param_types.takes(one.type, params.spellings[one.path].text)
	not is_meant_as_boolean(one)
}

when_quoted(one) := params.spellings[one.path].text if {
	needs_quotes(one)
} else := one.content

# The parameters whose default is in their enum: as written, and after the values that need quotes are quoted.
listed contains parameter if {
	some parameter, one in defaults
	some entry in entries[parameter]
	entry.content == one.content
}

listed_when_quoted contains parameter if {
	some parameter, one in defaults
	content := when_quoted(one)
	some entry in entries[parameter]
	when_quoted(entry) == content
}

# The keys to add to a finding when quoting the value fixes it.
quote_fix(one) := {"quote": true, "fix": sprintf("Write it in quotes: %q.", [written(one)])} if {
	needs_quotes(one)
	not leaves_enum(one.parameter)
} else := {}

leaves_enum(parameter) if {
	parameter in listed
	not parameter in listed_when_quoted
}

# The default is missing from the enum, and quoting does not change that.
is_unlisted(one) if {
	one.noun == "default"
	entries[one.parameter]
	not is_refused(one)
	not one.parameter in listed
	not one.parameter in listed_when_quoted
}
