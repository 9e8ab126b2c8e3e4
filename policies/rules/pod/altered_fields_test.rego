package fleetvet.rules.pod.altered_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.altered_fields as rule

test_wording if {
	fields := {"containers": [{"restartPolicy": "Always"}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {"restartPolicy needs the feature gate ContainerRestartRules (Kubernetes 1.34 drops it)"}
}

test_a_trust_bundle if {
	fields := {"projected": {"sources": [{"clusterTrustBundle": {"name": "a", "path": "a"}}]}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == ["[0].clusterTrustBundle"]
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

test_by_release[name] if {
	some name, [minor, fields, want] in {
		"gate off": [32, {"hostUsers": false}, ["spec.hostUsers"]],
		"gate on": [33, {"hostUsers": false}, []],
		"the value that is implied": [32, {"hostUsers": true}, []],
		"new, with the gate off": [34, {"hostnameOverride": "a"}, ["spec.hostnameOverride"]],
		"a release later": [35, {"hostnameOverride": "a"}, []],
		"restart policy": [35, {"containers": [{"restartPolicy": "Never"}]}, []],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod(fields), minor)
	fixture.ends(found) == want
}

test_known_to_the_crd_only if {
	given := fixture.on_kubernetes(fixture.fleet_with_pod_spec({"hostnameOverride": "a"}), 33)
	found := rule.findings with input as given
	fixture.messages(found) == {"hostnameOverride is new in Kubernetes 1.34 (Kubernetes 1.33 drops it)"}
}
