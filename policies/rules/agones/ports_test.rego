package fleetvet.rules.agones.ports_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.ports as rule

test_refused[want] if {
	some want, port in {
		"a Dynamic port needs a containerPort": {},
		"a Static port needs a containerPort": {"portPolicy": "Static", "containerPort": 0},
		"hostPort 7000 cannot be set on a Dynamic port, where Agones picks it": {"containerPort": 1, "hostPort": 7000},
		"hostPort 1 cannot be set on a Passthrough port, where Agones picks it": {"portPolicy": "Passthrough", "hostPort": 1},
		"containerPort 1 cannot be set on a Passthrough port, where Agones picks it": {
			"portPolicy": "Passthrough",
			"containerPort": 1,
		},
	}
	found := rule.findings with input as fixture.game_server({"ports": [port]})
	fixture.messages(found) == {concat(" ", [want, "(refused on apply)"])}
}

test_none_fails_at_the_pod[want] if {
	some want, port in {
		"a port with portPolicy None needs a containerPort": {"portPolicy": "None"},
		"TCPUDP is not split in two under portPolicy None": {"portPolicy": "None", "containerPort": 1, "protocol": "TCPUDP"},
	}
	found := rule.findings with input as fixture.fleet_with_game_server_spec({"ports": [port]})
	fixture.messages(found) == {concat(" ", [want, "(the Fleet is admitted, then its Pod is refused)"])}
}

test_accepted if {
	rule.findings == set() with input as fixture.game_server({"ports": [
		{"containerPort": 1, "hostPort": 0, "protocol": "TCPUDP"},
		{"portPolicy": "Static", "containerPort": 1, "hostPort": 2},
		{"portPolicy": "Passthrough", "containerPort": 0},
		{"portPolicy": "None", "containerPort": 1},
	]})
}

test_a_running_server_has_the_numbers_that_agones_picked if {
	server := fixture.game_server({"ports": [{"portPolicy": "Passthrough", "containerPort": 7001, "hostPort": 7001}]})
	rule.findings == set() with input as fixture.as_exported(server)
}

test_development_server_needs_no_container_port if {
	server := fixture.game_server({"ports": [{"portPolicy": "Static", "hostPort": 7001}]})
	rule.findings == set() with input as fixture.with_dev_address(server, "192.0.2.1")
}

test_a_misspelt_policy_is_not_taken_for_dynamic if {
	rule.findings == set() with input as fixture.game_server({"ports": [{"portpolicy": "Passthrough"}]})
}
