package fleetvet.rules.pod.storage_drivers_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.storage_drivers as rule

test_wording if {
	fields := {"iscsi": {"chapAuthSession": true}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.messages(found) == {"CHAP authentication needs a secretRef (refused on apply)"}
}

test_a_long_portal_with_an_initiator if {
	fields := {"iscsi": {"initiatorName": "iqn.2026-01.example:a", "targetPortal": fixture.letters(60)}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == ["[0].name"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"CHAP without a secret": [{"iscsi": {"chapAuthSession": true}}, ["iscsi.secretRef"]],
		"CHAP with a secret": [{"iscsi": {"chapAuthSession": true, "secretRef": {"name": "a"}}}, []],
		"no target": [{"fc": {}}, ["[0].fc"]],
		"no lun": [{"fc": {"targetWWNs": ["a"]}}, ["fc.lun"]],
		"lun 255": [{"fc": {"targetWWNs": ["a"], "lun": 255}}, []],
		"two datasets": [{"flocker": {"datasetName": "a", "datasetUUID": "a"}}, ["[0].flocker"]],
		"reserved option": [
			{"flexVolume": {"options": {"a.k8s.io/b": "c", "notk8s.io/b": "c"}}},
			["options[a.k8s.io/b]"],
		],
		"managed disk by URL": [
			{"azureDisk": {"kind": "Managed", "diskURI": "https://a"}},
			["azureDisk.diskURI"],
		],
	}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == want
}
