package fleetvet.rules.crd.cel_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.cel as rule

test_message[want] if {
	some want, [resource, fault] in {
		`the object breaks a rule of its CRD: no`: [
			{},
			{"path": [], "detail": "no"},
		],
		`a 1 breaks a rule of its CRD: no`: [
			{"a": 1},
			{"path": ["a"], "detail": "no"},
		],
	}
	envelope := {"object": resource, "source": {"schema": {"cel": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
