package fleetvet.rules.batch.completion_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.batch.completion as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"not indexed": ["Job", {"spec": {"backoffLimitPerIndex": 0}}, ["backoffLimitPerIndex"]],
	"no limit for each index": [
		"Job",
		{"spec": {"completionMode": "Indexed", "maxFailedIndexes": 0}},
		["maxFailedIndexes"],
	],
	"default completions": ["Job", {"spec": {"completionMode": "Indexed"}}, []],
	"no default in a CronJob": [
		"CronJob",
		{"spec": {"jobTemplate": {"spec": {"completionMode": "Indexed", "selector": {}}}}},
		["completions", "selector"],
	],
	"failed indexes": [
		"Job",
		{"spec": {
			"completionMode": "Indexed",
			"completions": 2,
			"backoffLimitPerIndex": 1,
			"maxFailedIndexes": 3,
		}},
		["maxFailedIndexes"],
	],
	"huge": [
		"Job",
		{"spec": {
			"completionMode": "Indexed",
			"completions": 100001,
			"backoffLimitPerIndex": 1,
			"parallelism": 10001,
		}},
		["maxFailedIndexes", "parallelism"],
	],
	"dotted name": ["Job", {"metadata": {"name": "a.b"}, "spec": {"completionMode": "Indexed"}}, ["name"]],
	"manual without a selector": ["Job", {"spec": {"manualSelector": true}}, ["selector"]],
	"own selector": ["Job", {"spec": {"selector": {"matchLabels": {"app": "a"}}}}, ["selector"]],
	"generated selector": [
		"Job",
		{"spec": {"selector": {"matchLabels": {"batch.kubernetes.io/controller-uid": "a"}}}},
		[],
	],
}
