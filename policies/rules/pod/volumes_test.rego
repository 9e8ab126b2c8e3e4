package fleetvet.rules.pod.volumes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.volumes as rule

test_wording if {
	fields := {"emptyDir": {}, "hostPath": {"path": "/a"}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.messages(found) == {"a volume takes one source, but this has emptyDir and hostPath (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"two sources": [{"emptyDir": {}, "hostPath": {"path": "/a"}}, ["volumes[0]"]],
		"no source": [{}, []],
		"mode 511": [{"secret": {"defaultMode": 511}}, []],
		"mode 644": [{"secret": {"defaultMode": 644}}, ["secret.defaultMode"]],
		"negative mode": [{"secret": {"items": [{"mode": -1}]}}, ["[0].mode"]],
		"negative size": [{"emptyDir": {"sizeLimit": "-1"}}, ["emptyDir.sizeLimit"]],
		"two kinds in a source": [{"projected": {"sources": [{"secret": {}, "configMap": {}}]}}, ["sources[0]"]],
		"one path twice": [
			{"projected": {"sources": [
				{"secret": {"items": [{"path": "a"}]}},
				{"configMap": {"items": [{"path": "a"}]}},
			]}},
			["[0].path"],
		],
		"named claim template": [
			{"ephemeral": {"volumeClaimTemplate": {"metadata": {"name": "a"}}}},
			["metadata.name"],
		],
	}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == want
}

test_claims_of_an_ephemeral_volume if {
	fields := {"volumes": [
		{"name": "a", "ephemeral": {}},
		{"name": "b", "persistentVolumeClaim": {"claimName": "arena-a"}},
	]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == ["persistentVolumeClaim.claimName"]
}
