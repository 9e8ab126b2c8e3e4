package fleetvet.rules.across.kudo_no_effect_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.kudo_no_effect as rule

together(documents) := fixture.repository("kudo_no_effect", {"all.yaml": documents})

test_values[name] if {
	some name, [given, want] in {
		"declared": [{"SIZE": "true"}, 0],
		"undeclared": [{"SIZES": "5"}, 1],
		"false under a bare if": [{"SIZE": "false"}, 1],
	}
	found := rule.findings with input as together(fixture.instance_of({}, given))
	count(found) == want
}
