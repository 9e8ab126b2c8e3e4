package fleetvet.rules.agones.list_capacity_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.list_capacity as rule

with_capacity(capacity) := fixture.game_server({"lists": {"maps": {"capacity": capacity, "values": ["a", "b"]}}})

test_one_over if {
	found := rule.findings with input as with_capacity(1)
	found == {{
		"path": ["spec", "lists", "maps", "values"],
		"msg": "the list has 2 values and a capacity of 1 (admitted, but the list starts overfull)",
	}}
}

test_full if {
	rule.findings == set() with input as with_capacity(2)
}
