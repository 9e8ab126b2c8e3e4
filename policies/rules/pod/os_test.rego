package fleetvet.rules.pod.os_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.os as rule

test_wording if {
	fields := {"os": {"name": "windows"}}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.messages(found) == {concat(" ", [
		"Agones' sidecar sets runAsUser and allowPrivilegeEscalation, which os.name windows forbids",
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"Windows by name": [{"os": {"name": "windows"}}, ["os.name"]],
		"Windows by selector": [{"nodeSelector": {"kubernetes.io/os": "windows"}}, []],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.ends(found) == want
}

test_a_pod[name] if {
	some name, [fields, want] in {
		"user id on Windows": [
			{"os": {"name": "windows"}, "hostPID": false, "securityContext": {"runAsUser": 0}},
			["securityContext.runAsUser"],
		],
		"Windows options on Linux": [
			{"os": {"name": "linux"}, "securityContext": {"windowsOptions": {}}},
			["securityContext.windowsOptions"],
		],
		"host process": [
			{"hostNetwork": true, "securityContext": {"windowsOptions": {"hostProcess": true}}},
			[],
		],
		"host process on its own network": [
			{"securityContext": {"windowsOptions": {"hostProcess": true}}},
			["windowsOptions.hostProcess"],
		],
		"account": [{"securityContext": {"windowsOptions": {"runAsUserName": "NT AUTHORITY\\SYSTEM"}}}, []],
		"mail address": [
			{"securityContext": {"windowsOptions": {"runAsUserName": "a@b"}}},
			["windowsOptions.runAsUserName"],
		],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}
