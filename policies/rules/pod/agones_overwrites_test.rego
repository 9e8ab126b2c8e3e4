package fleetvet.rules.pod.agones_overwrites_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.agones_overwrites as rule

test_wording if {
	fields := {"containers": [{"env": [{"name": "AGONES_SDK_GRPC_PORT", "value": "9000"}]}]}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.messages(found) == {"AGONES_SDK_GRPC_PORT is set by Agones, from sdkServer (replaced with 9357)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"another port": [
			{"containers": [{"env": [{"name": "AGONES_SDK_GRPC_PORT", "value": "9000"}]}]},
			["env[0]"],
		],
		"the same port": [{"containers": [{"env": [{"name": "AGONES_SDK_HTTP_PORT", "value": "9358"}]}]}, []],
		"another variable": [{"containers": [{"env": [{"name": "AGONES_SDK_HOST", "value": "a"}]}]}, []],
		"old account field": [{"serviceAccount": "a"}, ["spec.serviceAccount"]],
		"both account fields": [{"serviceAccount": "a", "serviceAccountName": "a"}, []],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.ends(found) == want
}
