package fleetvet.rules.house.requests_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.house.requests as rule

with_resources(resources) := fixture.with_settings(
	fixture.fleet_with_container({"resources": resources}),
	{"house": {"requiredRequests": ["cpu", "memory"]}},
)

test_names_each_missing_request if {
	found := rule.findings with input as with_resources({"requests": {"cpu": "1"}})
	found == {{
		"path": fixture.in_container(["resources", "requests", "memory"]),
		"msg": `container "game" requests no memory (against a house rule)`,
	}}
}

test_a_limit_counts if {
	rule.findings == set() with input as with_resources({"requests": {"cpu": "1"}, "limits": {"memory": "1Gi"}})
}

test_off_until_configured if {
	rule.findings == set() with input as fixture.fleet({})
}
