package fleetvet.rules.batch.policies_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.batch.policies as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"no condition": [
		"Job",
		{"spec": {"podFailurePolicy": {"rules": [{"action": "FailIndex"}]}}},
		[0, "action"],
	],
	"codes": [
		"Job",
		{"spec": {"podFailurePolicy": {"rules": [{"onExitCodes": {
			"containerName": "a",
			"operator": "In",
			"values": [0, 1, 1],
		}}]}}},
		[0, 2, "containerName"],
	],
	"replacement": [
		"Job",
		{"spec": {"podFailurePolicy": {}, "podReplacementPolicy": "TerminatingOrFailed"}},
		["podReplacementPolicy"],
	],
	"all indexes": [
		"Job",
		{"spec": {
			"completions": 5,
			"successPolicy": {"rules": [{"succeededIndexes": "0,2-4", "succeededCount": 4}]},
		}},
		[],
	],
	"too few indexes": [
		"Job",
		{"spec": {
			"completions": 4,
			"successPolicy": {"rules": [{"succeededIndexes": "0,2-4", "succeededCount": 5}, {}]},
		}},
		[1, "succeededCount", "succeededIndexes"],
	],
}
