package fleetvet.rules.crd.deprecated_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.deprecated as rule

test_message[want] if {
	some want, [resource, fault] in {
		`a.b/v1 A is deprecated: use v2`: [
			{"apiVersion": "a.b/v1", "kind": "A"},
			{"path": ["apiVersion"], "detail": "use v2"},
		],
		`a.b/v1 A is deprecated (`: [
			{"apiVersion": "a.b/v1", "kind": "A"},
			{"path": ["apiVersion"], "detail": ""},
		],
	}
	envelope := {"object": resource, "source": {"schema": {"deprecated": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
