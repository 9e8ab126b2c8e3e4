package fleetvet.rules.kudo.render_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.render as rule

test_gives_the_reason if {
	found := rule.findings with input as fixture.render_failure("package")
	fixture.messages(found) == {"the package does not render: no host"}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("chart")
}
