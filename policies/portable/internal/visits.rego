# Pairs each part of input.object with its shape in the table.
package fleetvet.portable.internal.visits

table := shape.table()

kind := object.get(table.kinds, [input.object.apiVersion, input.object.kind], "UnknownKind") if {
	every key in ["apiVersion", "kind"] {
		is_string(input.object[key])
		input.object[key] != ""
	}
}

# {path, value, want, in, field}: want is the shape, in the type that has the field,
# and field is false for an item of a list or a map.
#
# Rego has no recursion, so the walk is breadth-first and unrolled. A test holds the table within its 20 levels.
found := [visit | some stage in [first, second, third, fourth]; some level in stage; some visit in level] if {
	root := {"path": [], "value": input.object, "want": {"type": "object", "name": kind}, "in": kind, "field": false}
	first := five_levels([root])
	second := five_levels(below(first[4]))
	third := five_levels(below(second[4]))
	fourth := five_levels(below(third[4]))
}

five_levels(first) := [first, second, third, fourth, below(fourth)] if {
	second := below(first)
	third := below(second)
	fourth := below(third)
}

below(level) := [child | some visit in level; some child in children(visit.want.type, visit)]

children("object", visit) := [part(array.concat(visit.path, [key]), value, want, visit.want.name, true) |
	fields := table.types[visit.want.name].fields
	some key, value in visit.value
	want := fields[key]
	not plain[want] == type_name(value)
	not is_absent(value, want)
] if {
	is_object(visit.value)
}

children("map", visit) := [part(array.concat(visit.path, [key]), value, visit.want.of, visit["in"], false) |
	some key, value in visit.value
	not plain[visit.want.of] == type_name(value)
	value != null
] if {
	is_object(visit.value)
}

children("list", visit) := [with_zero(item) |
	some i, value in visit.value
	not plain[visit.want.of] == type_name(value)
	item := part(array.concat(visit.path, [i]), value, visit.want.of, visit["in"], false)
] if {
	is_array(visit.value)
}

# Passing the parent would be quadratic: OPA compares each call's arguments with those of earlier calls.
part(path, value, want, owner, is_field) := {"path": path, "value": value, "want": want, "in": owner, "field": is_field}

# Go reads a null in a list as the zero of its type.
with_zero(item) := object.union(item, {"value": zero, "was_null": true}) if {
	item.value == null
	zero := {"string": "", "int32": 0, "int64": 0, "object": {}}[item.want.type]
} else := item

# Most values have no limits, and need no visit if their type is right.
plain := {
	{"type": "string"}: "string",
	{"type": "string", "pointer": true}: "string",
	{"type": "boolean"}: "boolean",
	{"type": "boolean", "pointer": true}: "boolean",
}

is_absent(null, _)

is_absent("", want) if {
	want.required
	want.type == "string"
}
