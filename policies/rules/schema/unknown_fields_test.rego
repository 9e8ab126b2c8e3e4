package fleetvet.rules.schema.unknown_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.unknown_fields as rule

test_advice[want] if {
	some want, spec in {
		`unknown field "replica"; did you mean "replicas"?`: {"replica": 1},
		`unknown field "Scheduling"; did you mean "scheduling"?`: {"Scheduling": "Packed"},
		`unknown field "shceduling"; did you mean "scheduling"?`: {"shceduling": "Packed"},
		`unknown field "nodeSelector"; it belongs under spec.template.spec.template.spec`: {"nodeSelector": {}},
		`unknown field "rollingUpdate"; it belongs under spec.strategy`: {"rollingUpdate": {}},
		`unknown field "status"; it belongs at the top level`: {"status": {}},
		`unknown field "zzz"`: {"zzz": 1},
	}
	found := rule.findings with input as fixture.fleet({"spec": spec})
	fixture.messages(found) == {concat(" ", [want, "(refused on apply, or dropped if validation is not strict)"])}
}

test_sends_a_field_of_a_generated_object_into_its_template if {
	generated := fixture.with_source(fixture.fleet({"spec": {"rollingUpdate": {}}}), {"gitops": {"generated": true}})
	some finding in rule.findings with input as generated
	contains(finding.msg, "it belongs under spec.template.spec.strategy (")
}

test_flux_drops_only_the_fields_of_a_built_in_kind[want] if {
	some want, given in {
		"(silently dropped)": fixture.named({"apiVersion": "v1", "kind": "ConfigMap", "zzz": 1}),
		"if validation is not strict)": fixture.fleet({"spec": {"zzz": 1}}),
	}
	some finding in rule.findings with input as fixture.with_source(given, {"applied": {"tool": "flux"}})
	endswith(finding.msg, want)
}

test_covers_the_field_that_was_meant if {
	some finding in rule.findings with input as fixture.fleet({"spec": {"stratgy": {}}})
	finding.covers == [["spec", "stratgy"], ["spec", "strategy"]]
}

test_sends_no_field_to_where_it_is_set if {
	found := rule.findings with input as fixture.fleet({"spec": {"template": {"replicas": 1}}})
	fixture.messages(found) == {`unknown field "replicas" (refused on apply, or dropped if validation is not strict)`}
}

test_knows_a_required_field_by_its_last_word if {
	some finding in rule.findings with input as fixture.pod_with_volume({"secret": {"name": "a"}})
	startswith(finding.msg, `unknown field "name"; did you mean "secretName"? (`)
	["spec", "volumes", 0, "secret", "secretName"] in finding.covers
}

test_sees_one_level_too_many if {
	some finding in rule.findings with input as fixture.fleet({"spec": {"strategy": {"policy": {"type": "Recreate"}}}})
	startswith(finding.msg, `unknown field "policy"; move what it holds up one level (`)
	finding.covers == [["spec", "strategy", "policy"], ["spec", "strategy", "type"]]
}

test_moves_nothing_onto_a_field_that_is_set if {
	found := rule.findings with input as fixture.fleet({"spec": {"size": {"replicas": 1}}})
	fixture.messages(found) == {`unknown field "size" (refused on apply, or dropped if validation is not strict)`}
}

test_says_nothing_of_an_unknown_kind if {
	rule.findings == set() with input as fixture.widget({"zzz": 1})
}

test_allows_patch_directives if {
	rule.findings == set() with input as fixture.fleet_with_container({"$patch": "delete"})
}

test_of_two_places_as_near_the_one_that_lacks_the_field if {
	outdented := fixture.widget({
		"apiVersion": "argoproj.io/v1alpha1",
		"kind": "ApplicationSet",
		"spec": {"template": {"metadata": {}}, "spec": {"project": "default"}},
	})
	[finding] := sort(rule.findings) with input as outdented
	contains(finding.msg, "it belongs under spec.template")
	["spec", "template", "spec"] in finding.covers
}
