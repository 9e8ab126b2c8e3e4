package fleetvet.rules.crd.metadata_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.metadata as rule

test_message[want] if {
	some want, [resource, fault] in {`name is required (refused on apply)`: [
		{},
		{"path": ["metadata", "name"], "detail": "is required"},
	]}
	envelope := {"object": resource, "source": {"schema": {"metadata": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
