package fleetvet.rules.storage.volumes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.storage.volumes as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"empty": ["PersistentVolume", {"spec": {}}, ["capacity", "spec"]],
	"no size": ["PersistentVolume", {"spec": {"capacity": {"storage": "0"}, "nfs": {}}}, ["capacity"]],
	"two sources": [
		"PersistentVolume",
		{"spec": {"capacity": {"storage": "1Gi"}, "csi": {}, "nfs": {}}},
		["nfs"],
	],
	"local": [
		"PersistentVolume",
		{"spec": {"capacity": {"storage": "1Gi"}, "local": {}, "volumeAttributesClassName": "a"}},
		["nodeAffinity", "volumeAttributesClassName"],
	],
	"modes": [
		"PersistentVolume",
		{"spec": {
			"capacity": {"storage": "1Gi"},
			"nfs": {},
			"accessModes": ["ReadWriteOncePod", "ReadWriteOnce"],
		}},
		["accessModes"],
	],
	"recycled root": [
		"PersistentVolume",
		{"spec": {
			"capacity": {"storage": "1Gi"},
			"hostPath": {"path": "/"},
			"persistentVolumeReclaimPolicy": "Recycle",
		}},
		["persistentVolumeReclaimPolicy"],
	],
	"attachment": ["VolumeAttachment", {"spec": {"source": {}}}, ["source"]],
}
