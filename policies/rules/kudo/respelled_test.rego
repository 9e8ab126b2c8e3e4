package fleetvet.rules.kudo.respelled_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.respelled as rule

test_says_what_templates_get if {
	found := rule.findings with input as fixture.kudo_default({}, "True", "true")
	fixture.messages(found) == {`default True of SIZE is read as a boolean (templates get "true")`}
}

test_defaults[name] if {
	some name, [type, written, printed, want] in {
		"a number": ["number", "1.0", "1", 1],
		"unchanged": ["number", "0.75", "0.75", 0],
		"an error instead": ["", "1.0", "1", 0],
	}
	found := rule.findings with input as fixture.kudo_default({"type": type}, written, printed)
	count(found) == want
}

test_nested_numbers[name] if {
	some name, [place, want] in {
		"bare": ["bare", 1],
		"embedded": ["embedded", 0],
	}
	found := rule.findings with input as fixture.altered("kudo-params", ["2000000", "2e+06", place], {})
	count(found) == want
}
