package fleetvet.rules.schema.values_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.values as rule

test_wording[want] if {
	some want, spec in {
		`scheduling "packed" is not Packed or Distributed; did you mean "Packed"?`: {"scheduling": "packed"},
		"containerPort 65536 must be from 1 to 65535": {"ports": [{"containerPort": 65536}]},
		"count -1 must be at least 0": {"counters": {"a": {"count": -1}}},
		"periodSeconds -1 must be at least 1": {"health": {"disabled": true, "periodSeconds": -1}},
		`values[1] "x" is given twice`: {"lists": {"a": {"values": ["x", "x"]}}},
	}
	found := rule.findings with input as fixture.game_server(spec)
	fixture.messages(found) == {concat(" ", [want, "(refused on apply)"])}
}

test_a_pattern_and_a_length[name] if {
	some name, value in {"pattern": "Arena", "length": fixture.letters(64)}
	scaler := fixture.autoscaler(fixture.buffer_policy({}))
	found := rule.findings with input as fixture.changed(scaler, {"spec": {"fleetName": value}})
	fixture.ends(found) == ["spec.fleetName"]
}

test_at_the_limits if {
	rule.findings == set() with input as fixture.game_server({"ports": [{"containerPort": 1}, {"containerPort": 65535}]})
}

test_number_of_items[name] if {
	some name, [size, want] in {"at the limit": [1000, 0], "one over": [1001, 1]}
	values := [format_int(i, 10) | some i in numbers.range(1, size)]
	found := rule.findings with input as fixture.game_server({"lists": {"a": {"values": values}}})
	count(found) == want
}

test_zero_is_absent_only_where_agones_rewrites_the_object if {
	spec := {"ports": [{"containerPort": 0}]}
	rule.findings == set() with input as fixture.game_server(spec)

	fault := "containerPort 0 must be from 1 to 65535"
	in_set := rule.findings with input as fixture.set_with_game_server_spec(spec)
	fixture.messages(in_set) == {sprintf("%s (refused on apply)", [fault])}

	in_fleet := rule.findings with input as fixture.fleet_with_game_server_spec(spec)
	fixture.messages(in_fleet) == {sprintf("%s (refused on apply)", [fault])}
}

test_a_fleet_is_defaulted_only_on_create[want] if {
	some want, spec in {
		"containerPort 0 must be from 1 to 65535": {"ports": [{"portPolicy": "Passthrough", "containerPort": 0}]},
		"hostPort 0 must be from 1 to 65535": {"ports": [{"containerPort": 1, "hostPort": 0}]},
		"immutableReplicas 2 must be 1": {"immutableReplicas": 2},
	}
	found := rule.findings with input as fixture.fleet_with_game_server_spec(spec)
	fixture.messages(found) == {sprintf("%s (dropped on create, but refused when the Fleet is applied again)", [want])}
}

test_a_game_server_is_defaulted_before_the_schema_sees_it[name] if {
	some name, spec in {
		"container": {"container": "Game"},
		"health": {"health": {"periodSeconds": -1}},
		"immutableReplicas": {"immutableReplicas": 2},
	}
	rule.findings == set() with input as fixture.game_server(spec)
	count(rule.findings) == 1 with input as fixture.fleet_with_game_server_spec(spec)
}

test_a_set_takes_a_zero_delay_but_no_zero_threshold if {
	health := {"initialDelaySeconds": 0, "periodSeconds": 0, "failureThreshold": 0}
	found := rule.findings with input as fixture.set_with_game_server_spec({"health": health})
	fixture.places(found) == {fixture.in_game_server(["health", "failureThreshold"])}
}

test_agones_ports_may_share_a_name if {
	rule.findings == set() with input as fixture.game_server({"ports": [{"name": "a"}, {"name": "a"}]})
}
