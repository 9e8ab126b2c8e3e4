package fleetvet.rules.helm.unchecked_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.unchecked as rule

test_gives_the_reason if {
	found := rule.findings with input as fixture.render_failure("defaults")
	fixture.messages(found) == {"the chart does not render: no host (its objects are not checked)"}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("chart")
}

test_counts_what_was_not_followed if {
	found := rule.findings with input as {"source": {"untraced": 2}}
	fixture.messages(found) == {"there was no time to follow 2 suspect values (a change to them would go unseen)"}
}

test_a_lookup if {
	found := rule.findings with input as fixture.render_failure("lookup")
	fixture.messages(found) == {"the chart needs a cluster for lookup: no host (its objects are not checked)"}
}
