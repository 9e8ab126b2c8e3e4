package fleetvet.rules.crd.values_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.values as rule

test_message[want] if {
	some want, [resource, fault] in {
		`a "solo" is not Solo or Duo; did you mean "Solo"?`: [
			{"a": "solo"},
			{"path": ["a"], "known": ["Solo", "Duo"]},
		],
		`a 3 is not 1 or 2 (refused`: [
			{"a": 3},
			{"path": ["a"], "known": ["1", "2"]},
		],
		`a must have at least 1 item`: [
			{"a": []},
			{"path": ["a"], "detail": "must have at least 1 item"},
		],
	}
	envelope := {"object": resource, "source": {"schema": {"value": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}

test_alternatives if {
	fault := {"path": ["prize"], "detail": "fits none of its forms", "known": ["coins", "skin"]}
	found := rule.findings with input as {"object": {"prize": {}}, "source": {"schema": {"alternatives": [fault]}}}
	fixture.messages(found) == {"prize fits none of its forms, which ask for coins or skin (refused on apply)"}
}
