package fleetvet.rules.kudo.refused_values_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.refused_values as rule

test_quotes_cure_only_what_the_type_then_takes[written] if {
	some written, want in {"3": true, "1.5": false}
	found := rule.findings with input as fixture.kudo_default({"type": "integer"}, written, written)
	[object.get(finding, "quote", false) | some finding in found] == [want]
}

test_a_null_in_a_parameter_file if {
	found := rule.findings with input as {"object": {"SIZE": null}, "source": {"role": "kudo-parameter-file"}}
	fixture.ends(found) == ["SIZE"]
}

test_texts[type] if {
	some type, [taken, refused] in {
		"integer": [
			["0", "+5", "007", "9223372036854775807", "-9223372036854775808"],
			["", "1.0", "1e6", "1_000", " 5", "9223372036854775808"],
		],
		"number": [["1e6", "NaN", "-inf", "1_000", ".5", "5.", "089"], ["", "0x1F", "1e999", "1,5"]],
		"boolean": [["1", "t", "False"], ["yes", "", "tRue"]],
		"array": [[], ["", "[a, b]"]],
		"map": [["", "a: b"], ["a", "[a]", "{"]],
	}
	found := [content |
		some content in array.concat(taken, refused)
		count(rule.findings) == 1 with input as fixture.kudo_parameter({"type": type, "default": content})
	]
	found == refused
}

test_type_counts_in_an_enum if {
	found := rule.findings with input as fixture.kudo_default({"enum": ["1"]}, "1", "1")
	fixture.messages(found) == {"default 1 of SIZE is not in its enum (KUDO refuses the package)"}
}

test_enums[name] if {
	some name, [fields, want] in {
		"listed": [{"default": "a", "enum": ["a"]}, 0],
		"the empty string is not listed": [{"default": "", "enum": ["a"]}, 1],
		"empty": [{"enum": []}, 1],
		"null entry": [{"enum": ["a", null]}, 1],
		"list default": [{"default": ["a"], "enum": [["a"]]}, 1],
		"entry of another type": [{"type": "boolean", "enum": ["true", "maybe"]}, 1],
		"keys in another case": [{"Type": "string", "DEFAULT": []}, 1],
		"null default": [{"type": "string", "default": null}, 0],
	}
	found := rule.findings with input as fixture.kudo_parameter(fields)
	count(found) == want
}
