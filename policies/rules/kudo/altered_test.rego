package fleetvet.rules.kudo.altered_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.altered as rule

test_says_what_templates_get if {
	found := rule.findings with input as fixture.kudo_default({}, "432000000", "4.32e+08")
	found == {{
		"path": ["parameters", 0, "default"],
		"msg": `default 432000000 of SIZE is read as a number (templates get "4.32e+08", of which int makes 0)`,
		"fix": `Write it in quotes: "432000000".`,
		"quote": true,
	}}
}

test_a_parameter_file if {
	notes := {"role": "kudo-parameter-file", "spellings": [fixture.spelling(["SIZE"], "432000000", "4.32e+08")]}
	found := rule.findings with input as {"object": {"SIZE": 432000000}, "source": notes}
	fixture.ends(found) == ["SIZE"]
}

test_a_boolean_that_a_template_compares_is_meant_as_one if {
	compared := fixture.with_source(fixture.kudo_default({}, "yes", "true"), fixture.kudo_use("SIZE", "comparison"))
	rule.findings == set() with input as compared
}

test_quotes_must_not_take_the_default_out_of_its_enum if {
	found := rule.findings with input as fixture.kudo_default({"enum": [1.1]}, "1.10", "1.1")
	[object.get(finding, "quote", false) | some finding in found] == [false]
}

test_defaults[name] if {
	some name, [type, written, printed, want] in {
		"below a million": ["", "999999", "999999", 0],
		"a million": ["", "1000000", "1e+06", 1],
		"a last zero": ["", "1.10", "1.1", 1],
		"the same number": ["number", "1.10", "1.1", 0],
		"octal": ["number", "0755", "493", 1],
		"refused instead": ["integer", "1000000", "1e+06", 0],
		"a word": ["", "yes", "true", 1],
		"a boolean": ["boolean", "yes", "true", 0],
	}
	found := rule.findings with input as fixture.kudo_default({"type": type}, written, printed)
	count(found) == want
}

test_nested_numbers[name] if {
	some name, [place, want] in {
		"text": ["text", 1],
		"embedded": ["embedded", 1],
		"bare": ["bare", 0],
	}
	found := rule.findings with input as fixture.altered("kudo-params", ["2000000", "2e+06", place], {})
	count(found) == want
}

test_a_name_that_is_a_boolean if {
	found := rule.findings with input as fixture.with_source(
		fixture.kudo_parameter({"name": false}),
		{"spellings": [fixture.spelling(["parameters", 0, "name"], "N", "false")]},
	)
	fixture.messages(found) == {`name N is read as a boolean (it becomes "false")`}
}
