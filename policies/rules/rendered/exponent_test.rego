package fleetvet.rules.rendered.exponent_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.rendered.exponent as rule

test_gives_the_number if {
	found := rule.findings with input as fixture.with_printed(["data", "MAX"], "2.5e+07")
	some finding in found
	startswith(finding.msg, "MAX holds 2.5e+07, which is how Go prints 25000000 (")
}

test_does_not_repeat_a_number_too_long_for_digits if {
	[finding] := [one | some one in rule.findings] with input as fixture.with_printed(["data", "SHA"], "1.234e+59")
	contains(finding.msg, "which is how Go prints a large number, or an id")
}

test_spellings[name] if {
	some name, [string, want] in {
		"in an argument": ["--max=1e+06", 1],
		"with a unit": ["1e+06Ki", 1],
		"in a failed printf": ["%!q(float64=1e+06)", 0],
		"below a million": ["1e+05", 0],
		"a last zero": ["1.0e+06", 0],
		"three digits": ["1.7e+308", 0],
		"after a letter": ["a1e+06", 0],
		"after a digit": ["21e+06", 0],
		"a histogram's bound": [`rate(x{le="1e+06"})`, 0],
	}
	found := rule.findings with input as fixture.with_printed(["data", "MAX"], string)
	count(found) == want
}

test_a_quantity_takes_an_exponent if {
	rule.findings == set() with input as fixture.with_printed(["limits", "memory"], "1e+09")
}

test_the_chart_itself_spells_it_so if {
	string := fixture.with_printed(["data", "MAX"], "1e+09")
	rule.findings == set() with input as fixture.with_source(string, {"literals": ["1e+09"]})
}
