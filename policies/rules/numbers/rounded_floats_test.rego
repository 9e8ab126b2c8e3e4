package fleetvet.rules.numbers.rounded_floats_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.rounded_floats as rule

written(text, value, rounded) := fixture.with_source(
	fixture.widget({"spec": {"n": value}}),
	{"respelled": [{"path": ["spec", "n"], "text": text, "value": value, "rounded": rounded}]},
)

test_gives_both_numbers if {
	found := rule.findings with input as written("9007199254740993.0", 9007199254740992, true)
	some finding in found
	finding.msg == "9007199254740993.0 is written as a float, which cannot hold its digits (stored as 9007199254740992)"
}

test_a_whole_float_is_fine if {
	rule.findings == set() with input as written("1e6", 1000000, false)
}

test_a_long_fraction_is_fine if {
	rule.findings == set() with input as written("0.33333333333333333333", 0.3333333333333333, true)
}
