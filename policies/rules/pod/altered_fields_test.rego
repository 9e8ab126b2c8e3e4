package fleetvet.rules.pod.altered_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.altered_fields as rule

test_wording if {
	fields := {"containers": [{"restartPolicy": "Always"}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {"restartPolicy needs the feature gate ContainerRestartRules (dropped without it)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"restart policy of a container": [{"containers": [{"restartPolicy": "Always"}]}, ["[0].restartPolicy"]],
		"of a sidecar": [{"initContainers": [{"restartPolicy": "Always"}]}, []],
		"of an init container": [{"initContainers": [{"restartPolicy": "Never"}]}, ["[0].restartPolicy"]],
		"stop signal": [{"containers": [{"lifecycle": {"stopSignal": "SIGINT"}}]}, ["lifecycle.stopSignal"]],
		"image volume": [{"volumes": [{"image": {"reference": "a"}}]}, ["[0].image"]],
		"negative grace": [{"terminationGracePeriodSeconds": -1}, ["spec.terminationGracePeriodSeconds"]],
		"no grace": [{"terminationGracePeriodSeconds": 0}, []],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_a_stateful_set[name] if {
	some name, [fields, want] in {
		"host name": [
			{"kind": "StatefulSet", "spec": {"template": {"spec": {"hostname": "a"}}}},
			["spec.hostname"],
		],
		"its own service": [
			{"kind": "StatefulSet", "spec": {"serviceName": "a", "template": {"spec": {"subdomain": "a"}}}},
			[],
		],
	}
	found := rule.findings with input as fixture.workload(fields)
	fixture.ends(found) == want
}
