package fleetvet.rules.workload.selector_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.selector as rule

test_wording if {
	fields := {"spec": {"selector": {"matchLabels": {"app": "lobby"}}}}
	found := rule.findings with input as fixture.workload(fields)
	fixture.messages(found) == {`label "app" must be "lobby", but the template has "arena" (refused on apply)`}
}

test_a_controller_without_any_labels if {
	spec := {"selector": null, "template": {"metadata": null}}
	fields := {"apiVersion": "v1", "kind": "ReplicationController", "spec": spec}
	found := rule.findings with input as fixture.workload(fields)
	fixture.ends(found) == ["spec.selector"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"another value": [{"spec": {"selector": {"matchLabels": {"app": "lobby"}}}}, ["matchLabels[app]"]],
		"more labels than selected": [{"spec": {"template": {"metadata": {"labels": {"tier": "a"}}}}}, []],
		"no selector": [{"spec": {"selector": null}}, ["spec.selector"]],
		"no labels": [{"spec": {"template": {"metadata": null}}}, ["matchLabels[app]"]],
		"misspelled labels": [
			{"spec": {"template": {"metadata": {"labels": null, "lables": {"app": "arena"}}}}},
			[],
		],
		"In": [
			{"spec": {"selector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["arena"]}]}}},
			[],
		],
		"NotIn": [
			{"spec": {"selector": {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["arena"]}]}}},
			["matchExpressions[0]"],
		],
		"Exists": [
			{"spec": {"selector": {"matchExpressions": [{"key": "a", "operator": "Exists"}]}}},
			["matchExpressions[0]"],
		],
		"borrowed Pod": [
			{
				"apiVersion": "argoproj.io/v1alpha1",
				"kind": "Rollout",
				"spec": {"workloadRef": {}, "template": {"metadata": null}},
			},
			[],
		],
	}
	found := rule.findings with input as fixture.workload(fields)
	fixture.ends(found) == want
}
