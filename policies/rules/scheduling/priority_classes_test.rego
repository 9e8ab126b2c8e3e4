package fleetvet.rules.scheduling.priority_classes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.scheduling.priority_classes as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"highest": ["PriorityClass", {"value": 1000000000}, []],
	"too high": ["PriorityClass", {"value": 1000000001}, ["value"]],
	"reserved": ["PriorityClass", {"metadata": {"name": "system-games"}}, ["name"]],
	"the system's own": [
		"PriorityClass",
		{"metadata": {"name": "system-cluster-critical"}, "value": 2000000000},
		[],
	],
}
