package fleetvet.rules.helm.install_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.install as rule

test_gives_the_reason if {
	found := rule.findings with input as fixture.render_failure("install")
	fixture.messages(found) == {"no host (helm install fails)"}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("chart")
}
