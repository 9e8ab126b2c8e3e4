# The values that KUDO's parameter types take.
package fleetvet.lib.kudo.param_types

wanted := {
	"array": "a list",
	"boolean": "true or false",
	"integer": "decimal digits in quotes, within 64 bits",
	"map": "a map",
	"number": "a number",
	"string": "a string",
}

# Validates a value in a package. A string for an array passes KUDO's check, but cannot be read back.
takes(type, content) if {
	type != "array"
	takes_text(type, content)
}

takes(type, _) if not wanted[type]

takes(type, content) if type_name(content) == {
	"array": "array",
	"boolean": "boolean",
	"map": "object",
	"number": "number",
}[type]

# Validates a value in an Instance, where every value is a string.
takes_text(type, content) if {
	is_string(content)
	parses(type, content)
}

parses(type, _) if not type in {"array", "boolean", "integer", "map", "number"}

parses("boolean", string) if string in {"1", "t", "T", "TRUE", "true", "True", "0", "f", "F", "FALSE", "false", "False"}

parses("integer", string) if {
	some [_, sign, digits] in regex.find_all_string_submatch_n(`^([-+]?)0*([0-9]{1,19})$`, string, 1)
	bigint.fits(concat("", [trim_prefix(sign, "+"), digits]), "int64")
}

# Go's ParseFloat. YAML leaves a number beyond the range of a float64 as text.
parses("number", string) if {
	regex.match(replace(`^[-+]?(D(\.(D)?)?|\.D)([eE][-+]?D)?$`, "D", "[0-9]+(_[0-9]+)*"), string)
	is_number(yaml.unmarshal(string))
}

parses("number", string) if regex.match(`(?i)^(nan|[-+]?inf(inity)?|[-+]?0x[0-9a-f_.]+p[-+]?[0-9]{1,3})$`, string)

parses("array", string) if yaml_type(string) in {"array", "null"}

parses("map", string) if yaml_type(string) in {"object", "null"}

yaml_type(string) := type_name(yaml.unmarshal(string)) if yaml.is_valid(string)
