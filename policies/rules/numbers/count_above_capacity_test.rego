package fleetvet.rules.numbers.count_above_capacity_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.count_above_capacity as rule

test_compares_exactly if {
	counter := {"count": 9007199254740993, "capacity": 9007199254740992}
	found := rule.findings with input as fixture.game_server({"counters": {"a": counter}})
	found == {{
		"path": ["spec", "counters", "a", "count"],
		"msg": concat(" ", [
			"count 9007199254740993 is above the capacity of 9007199254740992",
			"(admitted, but the counter starts overfull)",
		]),
	}}
}

test_limits[name] if {
	some name, [counter, want] in {
		"equal": [{"count": 8, "capacity": 8}, 0],
		"one over": [{"count": 9, "capacity": 8}, 1],
		"at the default": [{"count": 1000}, 0],
		"over the default": [{"count": 1001}, 1],
	}
	found := rule.findings with input as fixture.game_server({"counters": {"a": counter}})
	count(found) == want
}
