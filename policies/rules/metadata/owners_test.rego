package fleetvet.rules.metadata.owners_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.owners as rule

test_wording if {
	fields := {"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a"}]}}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.messages(found) == {"uid is required (refused on apply)"}
}

test_an_api_version_with_two_slashes if {
	fields := {"metadata": {"ownerReferences": [{"apiVersion": "a/b/v1", "kind": "Pod", "name": "a", "uid": "a"}]}}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.ends(found) == ["[0].apiVersion"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"no uid": [
			{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a"}]}},
			["[0].uid"],
		],
		"complete": [
			{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "a"}]}},
			[],
		],
		"two controllers": [
			{"metadata": {"ownerReferences": [
				{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "a", "controller": true},
				{"apiVersion": "v1", "kind": "Pod", "name": "b", "uid": "b", "controller": true},
			]}},
			["[1].controller"],
		],
	}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.ends(found) == want
}

test_a_pod_template_never_copied if {
	fields := {"spec": {"template": {"metadata": {"ownerReferences": [{}]}}}}
	found := rule.findings with input as fixture.workload(fields)
	found == set()
}
