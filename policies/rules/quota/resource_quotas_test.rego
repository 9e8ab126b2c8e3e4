package fleetvet.rules.quota.resource_quotas_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.quota.resource_quotas as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"names": [
		"ResourceQuota",
		{"spec": {"hard": {"count/jobs.batch": "1", "requests.hugepages-2Mi": "2Mi", "request.cpu": "1"}}},
		["request.cpu"],
	],
	"amounts": [
		"ResourceQuota",
		{"spec": {"hard": {"cpu": "1500m", "pods": "1500m", "memory": "-1"}}},
		["memory", "pods"],
	],
	"scope of another resource": [
		"ResourceQuota",
		{"spec": {"hard": {"cpu": "1"}, "scopes": ["Terminating", "BestEffort"]}},
		[1],
	],
	"opposites": ["ResourceQuota", {"spec": {"scopes": ["Terminating", "NotTerminating"]}}, [1]],
	"operator": [
		"ResourceQuota",
		{"spec": {"scopeSelector": {"matchExpressions": [{"scopeName": "BestEffort", "operator": "In"}]}}},
		["operator"],
	],
}
