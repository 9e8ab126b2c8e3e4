package fleetvet.rules.removal.data_loss_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.removal.data_loss as rule

deleting(fields) := {"object": null, "source": {"change": {"deleted": object.union(
	{"group": "", "title": "it", "how": "pruned", "tool": "flux"},
	fields,
)}}}

stateful(policy) := {"group": "apps", "kind": "StatefulSet", "spec": {
	"persistentVolumeClaimRetentionPolicy": {"whenDeleted": policy},
	"volumeClaimTemplates": [{}],
}}

test_what_is_lost[loss] if {
	some loss, fields in {
		"its data is lost, unless its volume is retained": {"kind": "PersistentVolumeClaim"},
		"everything in it is deleted": {"kind": "Namespace"},
		"everything in it is deleted, including 2 objects that the input keeps, such as Fleet a": {
			"kind": "Namespace",
			"holds": ["Fleet a", "Fleet b"],
		},
		"every object of its kind is deleted": {"group": "apiextensions.k8s.io", "kind": "CustomResourceDefinition"},
		"its allocated game servers are shut down": {"group": "agones.dev", "kind": "Fleet"},
		"its claims are deleted too": stateful("Delete"),
	}

	fixture.messages(rule.findings) == {sprintf("it is pruned (%s)", [loss])} with input as deleting(fields)
}

test_what_can_be_made_again[name] if {
	some name, fields in {
		"a ConfigMap": {"kind": "ConfigMap"},
		"another group's Fleet": {"group": "fleet.example", "kind": "Fleet"},
		"a claim of a named volume": {"kind": "PersistentVolumeClaim", "spec": {"volumeName": "nfs"}},
		"a claim without a class": {"kind": "PersistentVolumeClaim", "spec": {"storageClassName": ""}},
		"a set that retains its claims": stateful("Retain"),
	}

	count(rule.findings) == 0 with input as deleting(fields)
}

test_the_fix_is_the_tools_own[tool] if {
	some tool, setting in {"flux": "prune: disabled", "helm": "resource-policy: keep", "argo": "Prune=false"}
	some finding in rule.findings with input as deleting({"kind": "Namespace", "tool": tool})
	contains(finding.fix, setting)
}
