package fleetvet.rules.schema.types_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.types as rule

test_offers_quotes_for_a_retyped_label if {
	found := rule.findings with input as fixture.fleet({"metadata": {"labels": {"build": 1.1}}})
	found == {{
		"path": ["metadata", "labels", "build"],
		"covers": [["metadata", "labels", "build"]],
		"msg": `label "build" must be a string, but is read as the number 1.1 (refused on apply)`,
		"fix": "Put the value in quotes.",
		"quote": true,
	}}
}

test_wording[want] if {
	some want, spec in {
		`replicas must be an integer, but is read as the string "3" (refused on apply)`: {"replicas": "3"},
		"replicas must be an integer, but is read as the number 1.5 (refused on apply)": {"replicas": 1.5},
		"priorities must be a list, but is a map (refused on apply)": {"priorities": {}},
		"priorities[0] must be a map, but is a list (refused on apply)": {"priorities": [[]]},
	}
	found := rule.findings with input as fixture.fleet({"spec": spec})
	fixture.messages(found) == {want}
}

test_says_what_an_entry_is[want] if {
	some want, document in {
		`annotation "a"`: fixture.fleet({"metadata": {"annotations": {"a": true}}}),
		`label "a"`: fixture.fleet_with_pod_spec({"nodeSelector": {"a": true}}),
		"image": fixture.fleet_with_container({"image": true}),
	}
	found := rule.findings with input as document
	fixture.messages(found) == {sprintf("%s must be a string, but is read as the boolean true (refused on apply)", [want])}
}

test_null_means_absent if {
	rule.findings == set() with input as fixture.fleet({"spec": {"strategy": null}})
}

test_bytes_may_be_a_list_of_numbers if {
	found := rule.findings with input as fixture.built_in("Secret", {"data": {"a": [104, 105], "b": ["hi"]}})
	fixture.last_steps(found) == ["b"]
}
