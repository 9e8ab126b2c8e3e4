package fleetvet.rules.crd.duplicates_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.duplicates as rule

test_message[want] if {
	some want, [resource, fault] in {`a[1] repeats 7 (refused on apply)`: [
		{"a": [7, 7]},
		{"path": ["a", 1], "detail": "repeats 7"},
	]}
	envelope := {"object": resource, "source": {"schema": {"duplicate": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
