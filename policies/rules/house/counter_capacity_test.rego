package fleetvet.rules.house.counter_capacity_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.house.counter_capacity as rule

with_counter(counter, bounds) := fixture.with_settings(
	fixture.game_server({"counters": {"a": counter}}),
	{"house": {"counterCapacity": bounds}},
)

test_compares_exactly if {
	bounds := {"max": "9007199254740992"}
	rule.findings == set() with input as with_counter({"capacity": 9007199254740992}, bounds)
	found := rule.findings with input as with_counter({"capacity": 9007199254740993}, bounds)
	found == {{
		"path": ["spec", "counters", "a", "capacity"],
		"msg": "capacity 9007199254740993 is above the maximum of 9007199254740992 (against a house rule)",
		"data": {"bound": "max", "value": "9007199254740993"},
	}}
}

test_the_default_capacity_counts if {
	rule.findings == set() with input as with_counter({}, {"min": "1000"})
	count(rule.findings) == 1 with input as with_counter({}, {"min": "1001"})
}

test_off_until_configured if {
	rule.findings == set() with input as fixture.fleet({})
}
