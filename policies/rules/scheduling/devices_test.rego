package fleetvet.rules.scheduling.devices_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.scheduling.devices as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"empty": [
		"ResourceClaim",
		{"spec": {"devices": {"requests": [{"name": "a"}], "constraints": [{}]}}},
		[0, 0],
	],
	"count of all": [
		"ResourceClaim",
		{"spec": {"devices": {"requests": [{"exactly": {"allocationMode": "All", "count": 2}}]}}},
		["count"],
	],
	"references": [
		"ResourceClaim",
		{"spec": {"devices": {
			"requests": [{"name": "a", "firstAvailable": [{"name": "b"}]}],
			"config": [{"requests": ["a", "a/b", "b"]}],
		}}},
		[2],
	],
	"slice": ["ResourceSlice", {"spec": {"nodeName": "a", "allNodes": true}}, ["allNodes"]],
}
