# METADATA
# title: A value in a custom resource must have the type that its schema gives
# description: |
#   Most often YAML has retyped an unquoted value: `1.10` is a number, and `on` is a boolean. A quoted number, in
#   turn, is a string.
# custom:
#   severity: error
#   basis: schema
#   fix: Give the field a value of its type.
package fleetvet.rules.crd.types

import data.fleetvet.lib.crd.faults
import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.text

findings contains object.union(faults.refused(fault, message), details(types, value)) if {
	some fault in input.source.schema.type
	types := [type | some type in split(fault.detail, ","); type != "null"]
	value := object.get(input.object, fault.path, null)
	message := sprintf("%s must be %s, but is %s", [faults.name(fault), either(types), found(value)])
}

either(types) := text.either([nouns[type] | some type in types]) if {
	types != []
} else := "null"

nouns := {
	"array": "a list",
	"boolean": "true or false",
	"integer": "an integer",
	"null": "null",
	"number": "a number",
	"object": "a map",
	"string": "a string",
}

found(value) := sprintf("read as the %s %s", [type_name(value), text.show(value)]) if {
	type_name(value) in {"string", "number", "boolean"}
} else := nouns[type_name(value)]

details(types, value) := {"quote": true, "fix": "Put the value in quotes."} if {
	"string" in types
	type_name(value) in {"number", "boolean"}
} else := {"fix": integers.unquoting(value)} if {
	is_string(value)
	some type in types
	regex.match({"boolean": `^(true|false)$`, "integer": `^-?\d+$`, "number": `^-?\d+(\.\d+)?$`}[type], value)
} else := {}
