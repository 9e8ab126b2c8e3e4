package fleetvet.rules.helm.lost_alias_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.lost_alias as rule

test_gives_the_reason if {
	found := rule.findings with input as fixture.render_failure("dependency")
	fixture.messages(found) == {"no host (the values under the alias are lost)"}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("chart")
}
