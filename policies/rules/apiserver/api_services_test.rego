package fleetvet.rules.apiserver.api_services_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.apiserver.api_services as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"name": ["APIService", {"spec": {"group": "a.example", "version": "v1"}}, ["name"]],
	"local": [
		"APIService",
		{"metadata": {"name": "v1."}, "spec": {"version": "v1", "insecureSkipTLSVerify": false}},
		[],
	],
	"bundle without a service": ["APIService", {"spec": {"caBundle": "YQ=="}}, ["caBundle"]],
	"bundle and no verification": [
		"APIService",
		{"spec": {"service": {}, "caBundle": "YQ==", "insecureSkipTLSVerify": true}},
		["insecureSkipTLSVerify"],
	],
}
