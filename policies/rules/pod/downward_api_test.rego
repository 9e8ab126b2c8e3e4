package fleetvet.rules.pod.downward_api_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.downward_api as rule

test_wording if {
	fields := {"env": [{"valueFrom": {"fieldRef": {"fieldPath": "status.phase"}}}]}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.messages(found) == {concat(" ", [
		`fieldPath "status.phase" is not metadata.name, metadata.namespace, metadata.uid, spec.nodeName,`,
		"spec.serviceAccountName, status.hostIP, status.hostIPs, status.podIP, status.podIPs,",
		"metadata.labels['KEY'] or metadata.annotations['KEY']",
		"(refused on apply)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"status.phase": [
			{"env": [{"valueFrom": {"fieldRef": {"fieldPath": "status.phase"}}}]},
			["fieldRef.fieldPath"],
		],
		"all labels": [
			{"env": [{"valueFrom": {"fieldRef": {"fieldPath": "metadata.labels"}}}]},
			["fieldRef.fieldPath"],
		],
		"one label": [{"env": [{"valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['a']"}}}]}, []],
		"illegal key": [
			{"env": [{"valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['A.io/a']"}}}]},
			["fieldRef.fieldPath"],
		],
		"capitals in an annotation": [
			{"env": [{"valueFrom": {"fieldRef": {"fieldPath": "metadata.annotations['A.io/a']"}}}]},
			[],
		],
		"CPU by 1000m": [
			{"env": [{"valueFrom": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "1000m"}}}]},
			[],
		],
		"CPU by 1Mi": [
			{"env": [{"valueFrom": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "1Mi"}}}]},
			["resourceFieldRef.divisor"],
		],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.ends(found) == want
}

test_files[name] if {
	some name, [fields, want] in {
		"all labels": [{"downwardAPI": {"items": [{"fieldRef": {"fieldPath": "metadata.labels"}}]}}, []],
		"node name": [
			{"downwardAPI": {"items": [{"fieldRef": {"fieldPath": "spec.nodeName"}}]}},
			["fieldRef.fieldPath"],
		],
		"no source": [{"downwardAPI": {"items": [{"path": "a"}]}}, ["items[0]"]],
		"no container": [
			{"downwardAPI": {"items": [{"resourceFieldRef": {}}]}},
			["resourceFieldRef.containerName"],
		],
	}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == want
}

test_divisor_keeps_its_notation[divisor] if {
	some divisor, want in {"1000": [], "1024Ki": [], "1e0": [], "1e3": ["divisor"], "1024": ["divisor"]}
	source := {"resourceFieldRef": {"resource": "limits.memory", "divisor": divisor}}
	found := rule.findings with input as fixture.pod_with_container({"env": [{"name": "A", "valueFrom": source}]})
	fixture.last_steps(found) == want
}
