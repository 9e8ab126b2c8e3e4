package fleetvet.rules.storage.classes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.storage.classes as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"a parameter without a name": ["StorageClass", {"parameters": {"": "a"}}, [""]],
	"another order": [
		"StorageClass",
		{"allowedTopologies": [
			{"matchLabelExpressions": [{"key": "a", "values": ["b", "c"]}]},
			{"matchLabelExpressions": [{"key": "a", "values": ["c", "b"]}]},
		]},
		[1],
	],
	"a subset": [
		"StorageClass",
		{"allowedTopologies": [
			{"matchLabelExpressions": [{"key": "a", "values": ["b", "c"]}]},
			{"matchLabelExpressions": [{"key": "a", "values": ["c"]}]},
		]},
		[],
	],
}
