package fleetvet.rules.numbers.rounded_on_apply_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.rounded_on_apply as rule

with_capacity(capacity) := fixture.fleet_with_game_server_spec({"counters": {"a": {"capacity": capacity}}})

test_gives_both_numbers if {
	found := rule.findings with input as with_capacity(8611686018427387904)
	found == {{
		"path": fixture.in_game_server(["counters", "a", "capacity"]),
		"msg": concat(" ", [
			"capacity 8611686018427387904 becomes 8611686018427388000 in a float64",
			"(stored that way when kubectl apply updates it)",
		]),
	}}
}

test_what_changes[name] if {
	some name, [capacity, want] in {
		"2^53": [9007199254740992, 0],
		"2^53+1": [9007199254740993, 1],
		"2^53+2": [9007199254740994, 0],
		"10^18": [1000000000000000000, 0],
		"2^62, which a float64 holds exactly": [4611686018427387904, 1],
	}
	found := rule.findings with input as with_capacity(capacity)
	count(found) == want
}

test_refused_near_the_end_of_int64[name] if {
	some name, [capacity, refused] in {"below": [9223372036854775295, false], "at": [9223372036854775296, true]}
	some finding in rule.findings with input as with_capacity(capacity)
	contains(finding.msg, "refused") == refused
}

test_a_game_server_is_not_reapplied if {
	rule.findings == set() with input as fixture.game_server({"counters": {"a": {"capacity": 9007199254740993}}})
}

test_states_no_digits_that_a_host_has_rounded if {
	found := rule.findings with input as object.union(with_capacity(8611686018427388000), {"rounded": true})
	fixture.messages(found) == {concat(" ", [
		"capacity is about 8.61e+18, too large to be exact in a float64",
		"(may change when kubectl apply updates it)",
	])}
}

test_any_rounded_integer_may_have_changed[name] if {
	some name, [capacity, want] in {"2^53-1": [9007199254740991, 0], "2^53": [9007199254740992, 1], "10^18": [1e+18, 1]}
	found := rule.findings with input as object.union(with_capacity(capacity), {"rounded": true})
	count(found) == want
}

test_server_side_apply_is_exact if {
	exact := fixture.with_source(with_capacity(8611686018427387904), {"applied": {"method": "server-side"}})
	rule.findings == set() with input as exact
}
