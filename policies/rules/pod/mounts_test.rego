package fleetvet.rules.pod.mounts_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.mounts as rule

test_wording if {
	fields := {"volumes": [{"name": "maps"}], "containers": [{"volumeMounts": [{"name": "map"}]}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {`no volume is named "map"; did you mean "maps"? (refused on apply)`}
}

test_a_device_given_twice if {
	devices := [{"name": "a", "devicePath": "/a"}, {"name": "a", "devicePath": "/b"}]
	volumes := [{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}]
	fields := {"volumes": volumes, "containers": [{"volumeDevices": devices}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == ["[1].name"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"misspelled volume": [
			{"volumes": [{"name": "maps"}], "containers": [{"volumeMounts": [{"name": "map"}]}]},
			["[0].name"],
		],
		"volume without a name": [
			{"volumes": [{"emptyDir": {}}], "containers": [{"volumeMounts": [{"name": "a"}]}]},
			[],
		],
		"another fault": [
			{"hostname": "A", "volumes": [{"name": "b"}], "containers": [{"volumeMounts": [{"name": "a"}]}]},
			["[0].name"],
		],
		"the empty of Agones": [{"containers": [{"volumeMounts": [{"name": "empty"}]}]}, ["[0].name"]],
		"two sub-paths": [
			{"containers": [{"volumeMounts": [{"subPath": "a", "subPathExpr": "a"}]}]},
			["[0].subPathExpr"],
		],
		"unprivileged": [
			{"containers": [{"volumeMounts": [{"mountPropagation": "Bidirectional"}]}]},
			["[0].mountPropagation"],
		],
		"privileged": [
			{"containers": [{
				"securityContext": {"privileged": true},
				"volumeMounts": [{"mountPropagation": "Bidirectional"}],
			}]},
			[],
		],
		"writable": [
			{"containers": [{"volumeMounts": [{"recursiveReadOnly": "Enabled"}]}]},
			["[0].recursiveReadOnly"],
		],
		"read-only": [
			{"containers": [{"volumeMounts": [{"recursiveReadOnly": "Enabled", "readOnly": true}]}]},
			[],
		],
		"folder as a device": [
			{"volumes": [{"name": "a"}], "containers": [{"volumeDevices": [{"name": "a"}]}]},
			["[0].name"],
		],
		"claim as a device": [
			{"volumes": [{"name": "a", "ephemeral": {}}], "containers": [{"volumeDevices": [{"name": "a"}]}]},
			[],
		],
		"device on a mount": [
			{"containers": [{"volumeDevices": [{"devicePath": "/a"}], "volumeMounts": [{"mountPath": "/a"}]}]},
			["[0].devicePath"],
		],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_under_agones[name] if {
	some name, [fields, want] in {
		"its empty": [{"containers": [{"volumeMounts": [{"name": "empty"}]}]}, []],
		"own account": [
			{"serviceAccountName": "a", "containers": [{"volumeMounts": [{"name": "empty"}]}]},
			["[0].name"],
		],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.ends(found) == want
}

test_a_stateful_set_claim_template if {
	fields := {
		"kind": "StatefulSet",
		"spec": {
			"volumeClaimTemplates": [{"metadata": {"name": "a"}}],
			"template": {"spec": {"containers": [{"volumeMounts": [{"name": "a"}]}]}},
		},
	}
	found := rule.findings with input as fixture.workload(fields)
	found == set()
}
