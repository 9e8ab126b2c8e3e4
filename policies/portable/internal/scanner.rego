# What shape.scan returns for input.object.
package fleetvet.portable.internal.scanner

import data.fleetvet.portable.internal.formats
import data.fleetvet.portable.internal.visits

result := {"kind": "", "object": {}, "nodes": {}, "problems": {}, "large_integers": []} if not visits.kind

result := {
	"kind": visits.kind,
	"object": clean,
	"nodes": {name: sort(found) | some name, found in nodes},
	"problems": {kind: sort(found) | some kind, found in problems},
	"large_integers": sort(large_integers),
}

# The visits by how they are read: "object", "map", "list", "text", "integer", "quantity", "any" or "wrong".
# The copy is computed once, where each key of by_reading would be computed anew.
# regal ignore:pointless-reassignment
read_as := by_reading

by_reading[way] contains visit if {
	some visit in visits.found
	way := reading(visit.want.type, visit.value)
}

reading(type, value) := readings[type][type_name(value)] if {
	readings[type][type_name(value)]
} else := "any" if {
	type == "any"
} else := "integer" if {
	type in {"int32", "int64", "intorstring"}
	is_number(value)
	is_whole(value)
} else := "wrong"

readings := {
	"boolean": {"boolean": "any"},
	"intorstring": {"string": "text"},
	"list": {"array": "list"},
	"map": {"object": "map"},
	"number": {"number": "any"},
	"object": {"object": "object"},
	"quantity": {"number": "quantity", "string": "quantity"},
	"string": {"string": "text"},
}

is_whole(number) if {
	is_large(number)
} else if floor(number) == number

is_large(number) if number > 9007199254740991

is_large(number) if number < -9007199254740991

nodes[name] contains {"path": visit.path, "value": object.get(clean, visit.path, null)} if {
	some visit in read_as.object
	name := visit.want.name
}

nodes[name] contains {"path": visit.path, "value": value} if {
	some visit in visits.found
	name := visit.want["as"]
	not visit in unusable
	value := object.get(clean, visit.path, null)
	is_listed(value, visit.want)
}

is_listed(value, want) if {
	not want.when
	not want.unless
} else if {
	some string in spellings(value)
	regex.match(object.get(want, "when", ""), string)
	not is_excluded(string, want)
}

is_excluded(string, want) if regex.match(want.unless, string)

spellings(value) := [concat("=", [key, text_of(entry)]) | some key, entry in value] if {
	is_object(value)
} else := [text_of(value)]

text_of(value) := value if {
	is_string(value)
} else := ""

large_integers contains {"path": visit.path, "value": visit.value} if {
	some kind in ["integer", "quantity"]
	some visit in read_as[kind]
	is_number(visit.value)
	is_large(visit.value)
	not visit in overflowing
}

large_integers contains {"path": array.concat(part.path, steps), "value": value} if {
	some part in untyped
	walk(part.value, [steps, value])
	is_number(value)
	is_large(value)
}

untyped contains visit if some visit in read_as.any

untyped contains field if {
	some field in undeclared
	visits.table.types[field["in"]].open
}

undeclared contains child(visit.path, key, value, visit.want.name) if {
	some visit in read_as.object
	some key in (object.keys(visit.value) - object.keys(visits.table.types[visit.want.name].fields))
	value := visit.value[key]
}

child(path, key, value, owner) := {"path": array.concat(path, [key]), "value": value, "in": owner}

problem(visit, details) := object.union({"path": visit.path, "value": visit.value, "in": visit["in"]}, details)

problems.type contains problem(visit, {"want": visit.want.type}) if some visit in read_as.wrong

problems.unknown contains field if some field in (undeclared - untyped)

problems.recent contains problem(visit, {"since": visit.want.since}) if {
	some visit in visits.found
	visit.want.since
}

problems.required contains field if some field in missing

missing contains child(visit.path, key, value, visit.want.name) if {
	some visit in read_as.object
	fields := visits.table.types[visit.want.name].fields
	some key
	fields[key].required
	value := object.get(visit.value, key, null)
	visits.is_absent(value, fields[key])
}

problems["null"] contains problem(object.union(visit, {"value": null}), {"want": visit.want.type}) if {
	some visit in null_items
}

problems["null"] contains problem(child(visit.path, key, null, visit["in"]), {"want": visit.want.of.type}) if {
	some visit in read_as.map
	some key, null in visit.value
}

problems.items contains problem(visit, limits) if {
	some kind in ["list", "map"]
	some visit in read_as[kind]
	limits := {end: visit.want[name] | some end, name in {"min": "min_items", "max": "max_items"}}
	is_outside(count(visit.value), limits)
}

problems.duplicate contains {"path": array.concat(visit.path, steps), "value": name, "in": visit["in"]} if {
	some visit in read_as.list
	field := visit.want.unique
	names := [[name_of(item, field), i] | some i, item in visit.value]
	ordered := sort(names)
	some place, [name, index] in ordered
	name == ordered[place - 1][0]
	steps := array.concat([index], [field | field != "."])
}

name_of(item, field) := name if {
	name := object.get({".": item}, array.concat(["."], [field | field != "."]), "")
	is_string(name)
	name != ""
}

problems[kind] contains problem(visit, details) if {
	some visit in read_as.text
	[kind, details] := text_problem(visit, visit.want)
}

text_problem(visit, want) := ["enum", {"zero": is_zero(visit), "allowed": want.enum}] if {
	want.enum
	not visit.value in want.enum
} else := ["length", {"max": want.max_length}] if {
	want.max_length < count(visit.value)
} else := ["format", {"zero": is_zero(visit), "format": want.format}] if {
	want.format
	not formats.has(want.format, visit.value)
} else := ["pattern", {"zero": is_zero(visit), "hint": want.hint}] if {
	want.pattern
	not regex.match(want.pattern, visit.value)
}

problems.bare_quantity contains problem(visit, {}) if {
	some visit in read_as.quantity
	is_number(visit.value)
}

problems.format contains problem(visit, {"zero": false, "format": "quantity"}) if some visit in bad_quantities

problems.overflow contains problem(visit, {"want": width(visit.want)}) if some visit in overflowing

problems.range contains problem(visit, object.union(limits, {"zero": is_zero(visit)})) if {
	some visit in (read_as.integer - overflowing)
	limits := object.filter(visit.want, ["min", "max"])
	is_outside(round(visit.value), limits)
}

is_outside(number, limits) if number < limits.min

is_outside(number, limits) if number > limits.max

# Go reads this as a field that was left out.
default is_zero(_) := false

is_zero(visit) if {
	visit.value in ["", 0]
	visit.field
	not visit.want.pointer
	not visit.want.required
}

null_items contains visit if {
	some visit in visits.found
	visit.was_null
}

bad_quantities contains visit if {
	some visit in read_as.quantity
	not formats.has("quantity", sprintf("%v", [visit.value]))
}

overflowing contains visit if {
	some visit in read_as.integer
	is_outside(visit.value, ends[width(visit.want)])
	not may_be_rounded_int64(visit)
}

# A float64 rounds the last 512 values of int64 up to this one, so it does not prove an overflow.
may_be_rounded_int64(visit) if {
	visit.want.type == "int64"
	visit.value in [-9223372036854776000, 9223372036854776000]
}

ends := {
	"int32": {"min": -2147483648, "max": 2147483647},
	"int64": {"min": -9223372036854775808, "max": 9223372036854775807},
}

width(want) := "int64" if {
	want.type == "int64"
} else := "int32"

unusable := ({visit | some visit in read_as.wrong} | overflowing) | bad_quantities

clean := input.object if {
	count(edits) == 0
} else := json.patch(input.object, sort(edits))

edits contains edit(visit.path, visit.want.type) if some visit in unusable

edits contains {"op": "replace", "path": visit.path, "value": visit.value} if some visit in null_items

edits contains {"op": "remove", "path": field.path} if some field in (undeclared - untyped)

edits contains {"op": "remove", "path": field.path} if {
	some field in missing
	field.value == ""
}

edits contains {"op": "remove", "path": array.concat(visit.path, [key])} if {
	some visit in read_as.map
	some key, null in visit.value
}

edits contains {"op": "remove", "path": array.concat(visit.path, [key])} if {
	some visit in read_as.object
	some key, null in visit.value
	visits.table.types[visit.want.name].fields[key]
}

# Some hosts spell a million 1e+06, and OPA before 1.21 takes 10.0 for 1. Rules get plain digits.
edits contains {"op": "replace", "path": visit.path, "value": round(visit.value)} if {
	some visit in (read_as.integer - overflowing)
	regex.match(`[.eE]`, json.marshal(visit.value))
}

# Items keep their places, so one that does not fit is replaced and not left out.
edit(path, type) := {"op": "replace", "path": path, "value": stand_ins[type]} if {
	stand_ins[type]
} else := {"op": "replace", "path": path, "value": 0} if {
	is_number(path[count(path) - 1])
} else := {"op": "remove", "path": path}

stand_ins := {"string": "", "object": {}, "map": {}, "list": []}
