package fleetvet.rules.apiserver.flow_control_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.apiserver.flow_control as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"exempt": ["PriorityLevelConfiguration", {"spec": {"type": "Exempt"}}, ["type"]],
	"no limits": ["PriorityLevelConfiguration", {"spec": {"type": "Limited"}}, ["limited"]],
	"queues that are not used": [
		"PriorityLevelConfiguration",
		{"spec": {"limited": {"limitResponse": {"type": "Reject", "queuing": {}}}}},
		["queuing"],
	],
	"largest hand": [
		"PriorityLevelConfiguration",
		{"spec": {"limited": {"limitResponse": {"type": "Queue", "queuing": {"handSize": 10}}}}},
		[],
	],
	"hand too large": [
		"PriorityLevelConfiguration",
		{"spec": {"limited": {"limitResponse": {"type": "Queue", "queuing": {"handSize": 11}}}}},
		["handSize"],
	],
	"first": [
		"FlowSchema",
		{"spec": {"matchingPrecedence": 1, "rules": [{"subjects": [{"kind": "User"}]}]}},
		[0, "matchingPrecedence", "user"],
	],
	"no namespaces": [
		"FlowSchema",
		{"spec": {"rules": [{"resourceRules": [{}, {"clusterScope": true}]}]}},
		["namespaces"],
	],
}
