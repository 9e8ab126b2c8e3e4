package fleetvet.rules.pod.host_ports_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.host_ports as rule

test_wording if {
	fields := {"ports": [{"portPolicy": "Static", "hostPort": 7}, {"portPolicy": "Static", "hostPort": 7}]}
	found := rule.findings with input as fixture.game_server(fields)
	fixture.messages(found) == {concat(" ", [
		"host port 7 is already taken in this Pod",
		"(the GameServer is admitted, then its Pod is refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"same number": [
			{"ports": [{"portPolicy": "Static", "hostPort": 7}, {"portPolicy": "Static", "hostPort": 7}]},
			["[1].hostPort"],
		],
		"two protocols": [
			{"ports": [
				{"portPolicy": "Static", "hostPort": 7},
				{"portPolicy": "Static", "hostPort": 7, "protocol": "TCP"},
			]},
			[],
		],
		"TCPUDP": [
			{"ports": [
				{"portPolicy": "Static", "hostPort": 7},
				{"portPolicy": "Static", "hostPort": 7, "protocol": "TCPUDP"},
			]},
			["[1].hostPort"],
		],
		"also in the container": [
			{
				"ports": [{"portPolicy": "Static", "hostPort": 7, "protocol": "TCP"}],
				"template": {"spec": {"containers": [{"ports": [{"hostPort": 7}]}]}},
			},
			["[0].hostPort"],
		],
		"also in an init container": [
			{
				"ports": [{"portPolicy": "Static", "hostPort": 7, "protocol": "TCP"}],
				"template": {"spec": {"initContainers": [{"ports": [{"hostPort": 7}]}]}},
			},
			[],
		],
		"Dynamic on the host network": [
			{"ports": [{"containerPort": 7}], "template": {"spec": {"hostNetwork": true}}},
			["ports[0]"],
		],
		"Passthrough on the host network": [
			{"ports": [{"portPolicy": "Passthrough"}], "template": {"spec": {"hostNetwork": true}}},
			[],
		],
		"on a sidecar": [
			{
				"ports": [{"containerPort": 7, "container": "a"}],
				"template": {"spec": {"hostNetwork": true, "initContainers": [{"name": "a"}]}},
			},
			[],
		],
		"mapped on the host network": [
			{
				"ports": [{"portPolicy": "Static", "containerPort": 7, "hostPort": 8}],
				"template": {"spec": {"hostNetwork": true}},
			},
			["[0].hostPort"],
		],
	}
	found := rule.findings with input as fixture.game_server(fields)
	fixture.ends(found) == want
}

test_a_pod[name] if {
	some name, [fields, want] in {
		"two addresses": [
			{"containers": [{"ports": [{"hostPort": 7}, {"hostPort": 7, "hostIP": "10.0.0.1"}]}]},
			[],
		],
		"twice on the host network": [
			{"hostNetwork": true, "containers": [{"ports": [{"containerPort": 7}, {"containerPort": 7}]}]},
			["[1].containerPort"],
		],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}
