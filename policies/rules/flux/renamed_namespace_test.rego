package fleetvet.rules.flux.renamed_namespace_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.flux.renamed_namespace as rule

test_names[name] if {
	some name, [from, to, want] in {
		"to its own": ["playtest", "tenants", 1],
		"to the system's": ["playtest", "kube-system", 1],
		"to a new one": ["playtest", "playtest-eu", 0],
		"a placeholder": ["not-used", "tenants", 0],
	}
	renamed := {"from": from, "to": to, "home": "tenants", "path": "./apps/playtest"}
	count(rule.findings) == want with input as fixture.with_source(fixture.widget({}), {"gitops": {"renamed": renamed}})
}
