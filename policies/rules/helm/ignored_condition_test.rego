package fleetvet.rules.helm.ignored_condition_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.ignored_condition as rule

test_gives_the_reason if {
	found := rule.findings with input as fixture.render_failure("condition")
	fixture.messages(found) == {"no host (the subchart is installed)"}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("chart")
}
