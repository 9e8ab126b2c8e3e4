package fleetvet.rules.kudo.templates_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.templates as rule

test_gives_the_reason if {
	found := rule.findings with input as fixture.render_failure("template")
	fixture.messages(found) == {"no host (KUDO refuses it)"}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("package")
}
