package fleetvet.rules.pod.annotations_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.annotations as rule

test_wording if {
	fields := {"controller.kubernetes.io/pod-deletion-cost": "high"}
	found := rule.findings with input as annotated(fields)
	fixture.messages(found) == {concat(" ", [
		`deletion cost "high" is not a 32-bit integer`,
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"cost in words": [{"controller.kubernetes.io/pod-deletion-cost": "high"}, 1],
		"lowest cost": [{"controller.kubernetes.io/pod-deletion-cost": "-2147483648"}, 0],
		"cost too high": [{"controller.kubernetes.io/pod-deletion-cost": "2147483648"}, 1],
		"mirror": [{"kubernetes.io/config.mirror": "a"}, 1],
		"no such container": [{"container.apparmor.security.beta.kubernetes.io/a": "unconfined"}, 1],
		"the sidecar": [
			{"container.apparmor.security.beta.kubernetes.io/agones-gameserver-sidecar": "unconfined"},
			0,
		],
		"no such profile": [{"container.apparmor.security.beta.kubernetes.io/game": "default"}, 1],
		"seccomp": [{"seccomp.security.alpha.kubernetes.io/pod": "docker/default"}, 0],
		"seccomp outside its folder": [{"seccomp.security.alpha.kubernetes.io/pod": "localhost/../a"}, 1],
	}
	found := rule.findings with input as annotated(fields)
	count(found) == want
}

annotated(fields) := fixture.fleet_with_pod_metadata({"annotations": fields})
