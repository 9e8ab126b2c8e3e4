package fleetvet.rules.metadata.unvalidated_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.unvalidated as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"annotation": ["CronJob", {"spec": {"jobTemplate": {"metadata": {"annotations": {"a b": "c"}}}}}, ["a b"]],
	"Job template": ["CronJob", {"spec": {"jobTemplate": {"metadata": {"labels": {"a": "b c"}}}}}, ["a"]],
	"own labels": ["CronJob", {"metadata": {"labels": {"a": "b c"}}}, []],
	"claim template": [
		"StatefulSet",
		{"spec": {"volumeClaimTemplates": [{"metadata": {"labels": {"a": "b c"}}}]}},
		["a"],
	],
	"metric": [
		"HorizontalPodAutoscaler",
		{"spec": {"metrics": [{"external": {"metric": {"selector": {"matchLabels": {"a": "b c"}}}}}]}},
		["a"],
	],
}
