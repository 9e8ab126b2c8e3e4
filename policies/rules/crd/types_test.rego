package fleetvet.rules.crd.types_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.types as rule

test_message[want] if {
	some want, [resource, fault] in {
		`a must be a string, but is read as the boolean false`: [
			{"a": false},
			{"path": ["a"], "detail": "string"},
		],
		`a must be an integer or a string, but is a map`: [
			{"a": {}},
			{"path": ["a"], "detail": "null,integer,string"},
		],
		`a[0] must be a map, but is null`: [
			{"a": [null]},
			{"path": ["a", 0], "detail": "object"},
		],
	}
	envelope := {"object": resource, "source": {"schema": {"type": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
