package fleetvet.rules.numbers.large_integers_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.large_integers as rule

test_warns_in_any_object if {
	found := rule.findings with input as fixture.widget({"spec": {"ids": [9007199254740993]}})
	found == {{
		"path": ["spec", "ids", 0],
		"msg": "ids[0] 9007199254740993 is beyond 2^53 (a tool that reads it as a float64 stores 9007199254740992)",
	}}
}

test_limits[name] if {
	some name, [id, want] in {
		"2^53": [9007199254740992, 0],
		"-2^53": [-9007199254740992, 0],
		"-2^53-1": [-9007199254740993, 1],
		"unchanged": [1000000000000000000, 1],
		"25 digits": [1234567890123456789012345, 1],
		"a float": [1.5e+300, 0],
	}
	found := rule.findings with input as fixture.widget({"spec": {"id": id}})
	count(found) == want
}

test_status_is_the_controllers if {
	rule.findings == set() with input as fixture.widget({"status": {"id": 9007199254740993}})
}

test_leaves_the_error_to_its_own_rule if {
	fleet := fixture.fleet_with_game_server_spec({"counters": {"a": {"capacity": 9007199254740993}}})
	rule.findings == set() with input as fleet
}

test_states_no_digits_that_a_host_has_rounded if {
	widget := object.union(fixture.widget({"spec": {"id": -9007199254740992}}), {"rounded": true})
	found := rule.findings with input as widget
	fixture.messages(found) == {concat(" ", [
		"id is about -9.01e+15, too large to be exact in a float64",
		"(a tool that reads it as a float64 may change it)",
	])}
}

test_a_bound_in_a_crd_is_a_float_already[name] if {
	some name, [schema, want] in {
		"it survives": [{"maximum": 9223372036854775000}, 0],
		"it is changed": [{"maximum": 9007199254740993}, 1],
		"a default is an integer": [{"default": {"maximum": 9223372036854775000}}, 1],
	}
	found := rule.findings with input as fixture.named({
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind": "CustomResourceDefinition",
		"spec": {"versions": [{"schema": {"openAPIV3Schema": schema}}]},
	})
	count(found) == want
}
