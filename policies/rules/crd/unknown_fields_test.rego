package fleetvet.rules.crd.unknown_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.unknown_fields as rule

test_message[want] if {
	some want, [resource, fault] in {
		`unknown field "tier"; did you mean "tiers"?`: [
			{"spec": {"tier": 1}},
			{"path": ["spec", "tier"], "known": ["mode", "tiers"]},
		],
		`unknown field "mode"; it belongs under spec`: [
			{"mode": 1},
			{"path": ["mode"], "home": ["spec"]},
		],
		`unknown field "spec"; it belongs at the top level`: [
			{"a": {"spec": 1}},
			{"path": ["a", "spec"], "home": []},
		],
		`unknown field "x" (refused`: [
			{"x": 1},
			{"path": ["x"]},
		],
	}
	envelope := {"object": resource, "source": {"schema": {"unknown": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
