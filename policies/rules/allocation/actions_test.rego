package fleetvet.rules.allocation.actions_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.allocation.actions as rule

test_refused[want] if {
	some want, action in {"action needs an amount": {"action": "Increment"}, "amount needs an action": {"amount": 0}}
	found := rule.findings with input as fixture.allocation({"counters": {"a": action}})
	fixture.messages(found) == {concat(" ", [want, "(refused on apply)"])}
}

test_skipped[want] if {
	some want, spec in {
		`action "increment" is not Increment or Decrement; did you mean "Increment"?`: {"counters": {"a": {
			"action": "increment",
			"amount": 1,
		}}},
		"capacity 1001 is above a list's limit of 1000": {"lists": {"a": {"capacity": 1001}}},
	}
	found := rule.findings with input as fixture.allocation(spec)
	fixture.messages(found) == {concat(" ", [want, "(the GameServer is allocated, but this change is skipped)"])}
}

test_accepted if {
	rule.findings == set() with input as fixture.allocation({
		"counters": {"a": {"action": "Decrement", "amount": 0}, "b": {"capacity": 1001}},
		"lists": {"a": {"capacity": 1000}},
	})
}
