package fleetvet.rules.hpa.scaling_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.hpa.scaling as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"equal": ["HorizontalPodAutoscaler", {"spec": {"minReplicas": 3, "maxReplicas": 3}}, []],
	"crossed": ["HorizontalPodAutoscaler", {"spec": {"minReplicas": 4, "maxReplicas": 3}}, ["minReplicas"]],
	"zero": [
		"HorizontalPodAutoscaler",
		{"spec": {"minReplicas": 0, "metrics": [{"type": "External"}]}},
		["minReplicas"],
	],
	"no group": [
		"HorizontalPodAutoscaler",
		{"spec": {"scaleTargetRef": {"apiVersion": "v1", "kind": "Deployment"}}},
		["apiVersion"],
	],
	"the core kind": [
		"HorizontalPodAutoscaler",
		{"spec": {"scaleTargetRef": {"apiVersion": "v1", "kind": "ReplicationController"}}},
		[],
	],
}
