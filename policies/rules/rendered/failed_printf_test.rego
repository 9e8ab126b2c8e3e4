package fleetvet.rules.rendered.failed_printf_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.rendered.failed_printf as rule

test_shows_the_mark if {
	found := rule.findings with input as fixture.with_printed(["data", "URL"], "http://%!s(<nil>)/a")
	fixture.messages(found) == {"URL holds %!s(<nil>), the mark of a failed printf (it is stored that way)"}
}

test_needs_a_verb if {
	rule.findings == set() with input as fixture.with_printed(["data", "MOTD"], "100%! (really)")
}

test_an_argument_too_many if {
	found := rule.findings with input as fixture.with_printed(["data", "A"], "a%!(EXTRA string=b) 5%!(sic)")
	fixture.messages(found) == {"A holds %!(EXTRA string=b), the mark of a failed printf (it is stored that way)"}
}
