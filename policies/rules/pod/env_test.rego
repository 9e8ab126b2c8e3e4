package fleetvet.rules.pod.env_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.env as rule

test_wording if {
	fields := {"env": [{"name": "A", "value": "a", "valueFrom": {"fieldRef": {}}}]}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.messages(found) == {"a variable has both value and valueFrom (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"value and source": [
			{"env": [{"name": "A", "value": "a", "valueFrom": {"fieldRef": {}}}]},
			["[0].valueFrom"],
		],
		"empty value and source": [{"env": [{"name": "A", "value": "", "valueFrom": {"fieldRef": {}}}]}, []],
		"no source": [{"env": [{"name": "A", "valueFrom": {}}]}, ["[0].valueFrom"]],
		"two sources": [
			{"env": [{"name": "A", "valueFrom": {"fieldRef": {}, "secretKeyRef": {}}}]},
			["[0].valueFrom"],
		],
		"two imports": [
			{"envFrom": [{"configMapRef": {"name": "a"}, "secretRef": {"name": "a"}}]},
			["envFrom[0]"],
		],
		"one import": [{"envFrom": [{"secretRef": {"name": "a"}}]}, []],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.ends(found) == want
}

test_by_release[name] if {
	some name, [minor, fields, want] in {
		"strict": [31, {"env": [{"name": "1a"}]}, ["[0].name"]],
		"relaxed": [32, {"env": [{"name": "1a"}]}, []],
		"from a file": [
			35,
			{"env": [{"name": "a", "valueFrom": {"fileKeyRef": {"key": "a", "path": "a", "volumeName": "a"}}}]},
			[],
		],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod_with_container(fields), minor)
	fixture.ends(found) == want
}
