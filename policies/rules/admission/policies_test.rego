package fleetvet.rules.admission.policies_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.admission.policies as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"deny and warn": [
		"ValidatingAdmissionPolicyBinding",
		{"spec": {"validationActions": ["Warn", "Deny"]}},
		["validationActions"],
	],
	"name and selector": [
		"ValidatingAdmissionPolicyBinding",
		{"spec": {"paramRef": {"name": "a", "selector": {}}, "matchResources": {}}},
		["selector"],
	],
	"empty policy": [
		"ValidatingAdmissionPolicy",
		{"spec": {"matchConstraints": {}}},
		["matchConstraints", "spec"],
	],
}
