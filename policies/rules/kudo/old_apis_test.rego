package fleetvet.rules.kudo.old_apis_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.old_apis as rule

test_versions[name] if {
	some name, [api, kubernetes, want] in {
		"still served then": ["policy/v1beta1", "1.24.9", 1],
		"an error instead": ["policy/v1beta1", "1.25.0", 0],
		"stable": ["policy/v1", "1.15.0", 0],
		"a custom kind": ["example.com/v1beta1", "1.15.0", 0],
	}
	budget := fixture.widget({"apiVersion": api, "kind": "PodDisruptionBudget"})
	found := rule.findings with input as fixture.with_source(budget, {"written_for": kubernetes})
	count(found) == want
}
