package fleetvet.rules.scheduling.taints_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.scheduling.taints as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"two values": [
		"Node",
		{"spec": {"taints": [
			{"key": "a", "value": "b", "effect": "NoSchedule"},
			{"key": "a", "effect": "NoSchedule"},
		]}},
		[1],
	],
	"two effects": [
		"Node",
		{"spec": {"taints": [{"key": "a", "effect": "NoExecute"}, {"key": "a", "effect": "NoSchedule"}]}},
		[],
	],
	"tolerations": [
		"RuntimeClass",
		{"scheduling": {"tolerations": [{"key": "a"}, {"key": "a", "tolerationSeconds": 1}]}},
		[1],
	],
}
