package fleetvet.rules.agones.sidecar_ports_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.sidecar_ports as rule

test_warns[want] if {
	some want, spec in {
		"containerPort 8080 is the sidecar's port for health checks": {"ports": [{"protocol": "TCP", "containerPort": 8080}]},
		"containerPort 1 is the sidecar's port for the HTTP SDK": {
			"ports": [{"protocol": "TCPUDP", "containerPort": 1}],
			"sdkServer": {"httpPort": 1},
		},
		"httpPort 1 is the sidecar's port for the gRPC SDK": {"sdkServer": {"grpcPort": 1, "httpPort": 1}},
		"grpcPort 9358 is the sidecar's port for the HTTP SDK": {"sdkServer": {"grpcPort": 9358}},
		"grpcPort 8080 is the sidecar's port for health checks": {"sdkServer": {"grpcPort": 8080}},
	}
	found := rule.findings with input as fixture.game_server(spec)
	fixture.messages(found) == {concat(" ", [want, "(admitted, but only one of the two can listen)"])}
}

test_accepted[name] if {
	some name, spec in {
		"UDP": {"ports": [{"containerPort": 8080}]},
		"swapped": {"sdkServer": {"grpcPort": 9358, "httpPort": 9357}},
		"moved away": {"ports": [{"protocol": "TCP", "containerPort": 9357}], "sdkServer": {"grpcPort": 1}},
	}
	rule.findings == set() with input as fixture.game_server(spec)
}
