package fleetvet.rules.hpa.metrics_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.hpa.metrics as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"no source": ["HorizontalPodAutoscaler", {"spec": {"metrics": [{"type": "Pods"}]}}, ["pods"]],
	"another source": [
		"HorizontalPodAutoscaler",
		{"spec": {"metrics": [{"type": "Pods", "pods": {}, "object": {}}]}},
		["object"],
	],
	"no amount": [
		"HorizontalPodAutoscaler",
		{"spec": {"metrics": [{"type": "Pods", "pods": {"target": {"value": "1"}}}]}},
		["target"],
	],
	"both for an external metric": [
		"HorizontalPodAutoscaler",
		{"spec": {"metrics": [{"type": "External", "external": {"target": {"value": "1", "averageValue": "1"}}}]}},
		["averageValue"],
	],
	"both for an object": [
		"HorizontalPodAutoscaler",
		{"spec": {"metrics": [{"type": "Object", "object": {"target": {"value": "1", "averageValue": "1m"}}}]}},
		[],
	],
	"zero": [
		"HorizontalPodAutoscaler",
		{"spec": {"metrics": [{"type": "Resource", "resource": {"target": {"averageValue": "0"}}}]}},
		["averageValue"],
	],
}
