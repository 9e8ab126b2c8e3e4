package fleetvet.rules.agones.overwritten_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.overwritten as rule

test_in_a_template[want] if {
	scheduling := `scheduling "Distributed" gives way to the Fleet's spec.scheduling (the GameServer gets "Packed")`
	some want, spec in {
		`container "other" gives way to the only container (the GameServer gets "game")`: {"container": "other"},
		scheduling: {"scheduling": "Distributed"},
		"periodSeconds 0 gives way to the default (the GameServer gets 5)": {"health": {"periodSeconds": 0}},
		"hostPort 1 is set under portPolicy None (left out of the Pod)": {"ports": [{"portPolicy": "None", "hostPort": 1}]},
	}
	found := rule.findings with input as fixture.fleet_with_game_server_spec(spec)
	fixture.messages(found) == {want}
}

test_overwritten_in_a_game_server_but_refused_in_a_set[want] if {
	some want, spec in {
		"periodSeconds -1 gives way to the default (the GameServer gets 5)": {"health": {"periodSeconds": -1}},
		"failureThreshold 0 gives way to the default (the GameServer gets 3)": {"health": {"failureThreshold": 0}},
		"grpcPort 0 gives way to the default (the GameServer gets 9357)": {"sdkServer": {"grpcPort": 0}},
		"immutableReplicas 2 gives way to the default (the GameServer gets 1)": {"immutableReplicas": 2},
	}
	found := rule.findings with input as fixture.game_server(spec)
	fixture.messages(found) == {want}
	rule.findings == set() with input as fixture.set_with_game_server_spec(spec)
}

test_values_that_stay if {
	spec := {"container": "game", "scheduling": "Packed", "health": {"disabled": true, "periodSeconds": 0}}
	rule.findings == set() with input as fixture.fleet_with_game_server_spec(spec)
	rule.findings == set() with input as fixture.game_server({"scheduling": "Distributed"})
}
