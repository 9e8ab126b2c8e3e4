# The defaults and enum entries of a params.yaml, and what becomes of each.
package fleetvet.lib.kudo_values

import data.fleetvet.lib.kudo
import data.fleetvet.lib.kudo_types
import data.fleetvet.lib.text

# Each is {path, content, noun, name, type, parameter}, where parameter is the path of its entry.
items contains item(parameter, parameter["default"], "default") if some parameter in kudo.parameters

items contains item(parameter, entry, "enum entry") if {
	some parameter in kudo.parameters
	is_array(parameter.enum.content)
	some i, content in parameter.enum.content
	content != null
	entry := {"path": array.concat(parameter.enum.path, [i]), "content": content}
}

item(parameter, field, noun) := object.union(field, {
	"noun": noun,
	"name": kudo.name_of(parameter),
	"type": kudo.type_of(parameter),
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

# "default 432000000 of SEGMENT_MS"
subject(one) := sprintf("%s %s of %s", [one.noun, written(one), one.name])

written(one) := kudo.spellings[one.path].text if {
	kudo.spellings[one.path]
} else := text.show(one.content)

is_refused(one) if not kudo_types.takes(one.type, one.content)

# Templates get it in another spelling.
is_changed(one) if {
	kudo.spellings[one.path].text != kudo.spellings[one.path].printed
	not is_refused(one)
	not is_meant_as_boolean(one)
}

# Its new spelling means the same to whatever reads it as its type.
keeps_meaning(one) if lower(kudo.spellings[one.path].text) == kudo.spellings[one.path].printed

keeps_meaning(one) if {
	one.type == "number"
	not contains(kudo.spellings[one.path].printed, "e")
	not regex.match(`^[-+]?0[0-9]`, kudo.spellings[one.path].text)
}

is_meant_as_boolean(one) if {
	is_boolean(one.content)
	one.type == "boolean"
}

is_meant_as_boolean(one) if {
	is_boolean(one.content)
	kudo.spellings[one.path].text != kudo.spellings[one.path].printed
	some how in ["comparison", "toggle"]
	kudo.uses[how][one.name]
}

needs_quotes(one) if is_changed(one)

needs_quotes(one) if {
	is_refused(one)
	kudo_types.takes(one.type, kudo.spellings[one.path].text)
	not is_meant_as_boolean(one)
}

mended(one) := kudo.spellings[one.path].text if {
	needs_quotes(one)
} else := one.content

# The parameters whose default is in their enum: as they are, and once all that needs quotes has them.
listed contains parameter if {
	some parameter, one in defaults
	some entry in entries[parameter]
	entry.content == one.content
}

listed_when_mended contains parameter if {
	some parameter, one in defaults
	content := mended(one)
	some entry in entries[parameter]
	mended(entry) == content
}

# What a finding adds where quotes are the cure.
cure(one) := {"quote": true, "fix": sprintf("Write it in quotes: %q.", [written(one)])} if {
	needs_quotes(one)
	not leaves_enum(one.parameter)
} else := {}

leaves_enum(parameter) if {
	parameter in listed
	not parameter in listed_when_mended
}

# A default that the enum lacks, whatever else is mended.
is_unlisted(one) if {
	one.noun == "default"
	entries[one.parameter]
	not is_refused(one)
	not one.parameter in listed
	not one.parameter in listed_when_mended
}
