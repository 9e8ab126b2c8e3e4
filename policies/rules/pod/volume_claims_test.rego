package fleetvet.rules.pod.volume_claims_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.volume_claims as rule

test_wording if {
	fields := {"ephemeral": {"volumeClaimTemplate": {"spec": {}}}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.messages(found) == {"resources.requests.storage must be given, and above zero (refused on apply)"}
}

test_the_name_of_a_claim_template if {
	fields := {"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [{"metadata": {"name": "a.b"}}]}}
	found := rule.findings with input as fixture.workload(fields)
	fixture.ends(found) == ["metadata.name"]
}

test_the_group_of_a_source if {
	found := rule.findings with input as claim({"dataSourceRef": {"apiGroup": "A_", "kind": "Map", "name": "a"}})
	fixture.ends(found) == ["dataSourceRef.apiGroup"]
}

test_no_storage if {
	fields := {"ephemeral": {"volumeClaimTemplate": {"spec": {}}}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == ["requests.storage"]
}

test_a_claim[name] if {
	some name, [fields, want] in {
		"one byte": [{}, []],
		"no bytes": [{"resources": {"requests": {"storage": "0"}}}, ["requests.storage"]],
		"mixed modes": [{"accessModes": ["ReadWriteOncePod", "ReadWriteOnce"]}, ["spec.accessModes"]],
		"snapshot without a group": [
			{"dataSourceRef": {"kind": "VolumeSnapshot", "name": "a"}},
			["dataSourceRef.kind"],
		],
		"two sources": [
			{
				"dataSource": {"kind": "PersistentVolumeClaim", "name": "a"},
				"dataSourceRef": {"kind": "PersistentVolumeClaim", "name": "b"},
			},
			["spec.dataSource"],
		],
		"one source twice": [
			{
				"dataSource": {"kind": "PersistentVolumeClaim", "name": "a"},
				"dataSourceRef": {"kind": "PersistentVolumeClaim", "name": "a"},
			},
			[],
		],
	}
	found := rule.findings with input as claim(fields)
	fixture.ends(found) == want
}

claim(fields) := fixture.named({
	"apiVersion": "v1",
	"kind": "PersistentVolumeClaim",
	"spec": object.union({"resources": {"requests": {"storage": "1"}}}, fields),
})
