package fleetvet.rules.crd.required_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.required as rule

test_message[want] if {
	some want, [resource, fault] in {`mode is required (refused on apply)`: [
		{"spec": {}},
		{"path": ["spec", "mode"]},
	]}
	envelope := {"object": resource, "source": {"schema": {"required": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
