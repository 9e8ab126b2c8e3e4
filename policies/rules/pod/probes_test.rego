package fleetvet.rules.pod.probes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.probes as rule

test_wording if {
	fields := {"livenessProbe": {"periodSeconds": 5}}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.messages(found) == {"livenessProbe needs a handler: exec, httpGet, tcpSocket or grpc (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"only timings": [{"livenessProbe": {"periodSeconds": 5}}, ["[0].livenessProbe"]],
		"two handlers": [
			{"readinessProbe": {"grpc": {"port": 1}, "tcpSocket": {"port": 1}}},
			["[0].readinessProbe"],
		],
		"misspelled handler": [{"readinessProbe": {"httpget": {"port": 1}}}, []],
		"liveness threshold": [
			{"livenessProbe": {"grpc": {"port": 1}, "successThreshold": 2}},
			["livenessProbe.successThreshold"],
		],
		"readiness threshold": [{"readinessProbe": {"grpc": {"port": 1}, "successThreshold": 2}}, []],
		"readiness grace": [
			{"readinessProbe": {"grpc": {"port": 1}, "terminationGracePeriodSeconds": 2}},
			["readinessProbe.terminationGracePeriodSeconds"],
		],
		"empty hook": [{"lifecycle": {"preStop": {}}}, ["lifecycle.preStop"]],
		"sleep of 30": [{"lifecycle": {"preStop": {"sleep": {"seconds": 30}}}}, []],
		"sleep of 31": [{"lifecycle": {"preStop": {"sleep": {"seconds": 31}}}}, ["sleep.seconds"]],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.ends(found) == want
}

test_by_release[name] if {
	some name, [minor, fields, want] in {
		"no sleep of 0": [32, {"lifecycle": {"preStop": {"sleep": {"seconds": 0}}}}, ["sleep.seconds"]],
		"allowed": [33, {"lifecycle": {"preStop": {"sleep": {"seconds": 0}}}}, []],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod_with_container(fields), minor)
	fixture.ends(found) == want
}
