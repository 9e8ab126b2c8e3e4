package fleetvet.rules.crd.kinds_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.kinds as rule

test_message[want] if {
	some want, [resource, fault] in {`no known CRD defines the kind "queue"; did you mean "Queue"?`: [
		{"kind": "queue"},
		{"path": ["kind"], "known": ["Ladder", "Queue"]},
	]}
	envelope := {"object": resource, "source": {"schema": {"kind": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}

test_another_kind_of_the_group if {
	source := {"schema": {"kind": [{"path": ["kind"], "known": ["Ladder"]}]}}
	rule.findings == set() with input as {"object": {"kind": "Queue"}, "source": source}
}
