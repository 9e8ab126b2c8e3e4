package fleetvet.rules.pod.security_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.security as rule

test_wording if {
	fields := {"securityContext": {"allowPrivilegeEscalation": false, "privileged": true}}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.messages(found) == {"allowPrivilegeEscalation: false excludes privileged: true (refused on apply)"}
}

test_devices_in_a_user_namespace if {
	fields := {"hostUsers": false, "containers": [{"volumeDevices": [{"name": "a", "devicePath": "/a"}]}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == ["[0].volumeDevices"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"privileged": [
			{"securityContext": {"allowPrivilegeEscalation": false, "privileged": true}},
			["securityContext.allowPrivilegeEscalation"],
		],
		"CAP_SYS_ADMIN": [
			{"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"add": ["CAP_SYS_ADMIN"]}}},
			["securityContext.allowPrivilegeEscalation"],
		],
		"SYS_ADMIN": [
			{"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"add": ["SYS_ADMIN"]}}},
			[],
		],
		"unmasked": [{"securityContext": {"procMount": "Unmasked"}}, ["securityContext.procMount"]],
		"no profile": [
			{"securityContext": {"seccompProfile": {"type": "Localhost"}}},
			["seccompProfile.localhostProfile"],
		],
		"stray profile": [
			{"securityContext": {"appArmorProfile": {"type": "Unconfined", "localhostProfile": "a"}}},
			["appArmorProfile.localhostProfile"],
		],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.ends(found) == want
}

test_host_namespaces[name] if {
	some name, [fields, want] in {
		"two process namespaces": [
			{"hostPID": true, "shareProcessNamespace": true},
			["spec.shareProcessNamespace"],
		],
		"own users": [{"hostUsers": false, "hostIPC": true, "hostPID": false}, ["spec.hostIPC"]],
		"sysctl of the host": [
			{"hostNetwork": true, "securityContext": {"sysctls": [{"name": "net.core.somaxconn"}]}},
			["[0].name"],
		],
		"sysctl of the Pod": [
			{"hostIPC": true, "securityContext": {"sysctls": [{"name": "net.core.somaxconn"}]}},
			[],
		],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_by_release[name] if {
	some name, [minor, fields, want] in {
		"policy dropped": [32, {"securityContext": {"seLinuxChangePolicy": "MountOption"}}, []],
		"gate off": [
			36,
			{"securityContext": {"seLinuxChangePolicy": "MountOption"}},
			["securityContext.seLinuxChangePolicy"],
		],
		"gate on": [37, {"securityContext": {"seLinuxChangePolicy": "MountOption"}}, []],
		"hostUsers dropped": [32, {"hostUsers": false, "hostNetwork": true}, []],
		"hostUsers kept": [33, {"hostUsers": false, "hostNetwork": true}, ["spec.hostNetwork"]],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod(fields), minor)
	fixture.ends(found) == want
}
