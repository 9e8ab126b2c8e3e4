package fleetvet.rules.helm.ignored_annotation_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.ignored_annotation as rule

annotated(annotations) := {
	"object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "annotations": annotations}},
	"source": {"role": "object", "applied": {"tool": "helm"}},
}

test_values[value] if {
	some [key, value, want] in [
		["hook", "crd-install", 1],
		["hook-weight", "-5", 0],
		["hook-weight", "1.5", 1],
		["hook-delete-policy", "hook-failed, hook-succeeded", 0],
		["hook-delete-policy", "hook-success", 1],
		["resource-policy", "keep", 0],
		["resource-policy", "delete", 0],
		["resource-policy", "keeep", 1],
	]
	annotations := object.union({"helm.sh/hook": "test"}, {concat("/", ["helm.sh", key]): value})
	found := rule.findings with input as annotated(annotations)
	count(fixture.messages(found)) == want
}
