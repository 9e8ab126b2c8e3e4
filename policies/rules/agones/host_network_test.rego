package fleetvet.rules.agones.host_network_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.host_network as rule

test_fleets[name] if {
	apart := {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "a"}]}}
	passthrough := {"portPolicy": "Passthrough"}
	some name, [port, pod, want] in {
		"on the host": [passthrough, {"hostNetwork": true}, 1],
		"in the Pod": [passthrough, {"hostNetwork": false}, 0],
		"kept apart": [passthrough, {"hostNetwork": true, "affinity": apart}, 0],
		"a fixed port": [{"portPolicy": "Static", "hostPort": 7777, "containerPort": 7777}, {"hostNetwork": true}, 0],
	}
	fleet := fixture.fleet_with_game_server_spec({"ports": [port], "template": {"spec": pod}})
	count(rule.findings) == want with input as fleet
}
