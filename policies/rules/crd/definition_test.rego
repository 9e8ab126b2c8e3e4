package fleetvet.rules.crd.definition_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.definition as rule

test_message[want] if {
	some want, [resource, fault] in {`scope is required (refused on apply)`: [
		{},
		{"path": ["spec", "scope"], "detail": "is required"},
	]}
	envelope := {"object": resource, "source": {"schema": {"definition": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
