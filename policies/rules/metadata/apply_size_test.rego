package fleetvet.rules.metadata.apply_size_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.apply_size as rule

test_wording if {
	fields := {"data": {"a": fixture.letters(261997)}}
	found := rule.findings with input as large(fields)
	fixture.messages(found) == {concat(" ", [
		"with the object's JSON, its annotations total 262145 bytes; the limit is 262144",
		"(refused by client-side apply)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"one byte over": [{"data": {"a": fixture.letters(261997)}}, ["data.a"]],
		"at the limit": [{"data": {"a": fixture.letters(261996)}}, []],
		"applied server-side": [
			{
				"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "ServerSideApply=true"}},
				"data": {"a": fixture.letters(262144)},
			},
			[],
		],
	}
	found := rule.findings with input as large(fields)
	fixture.ends(found) == want
}

test_helm_installs_the_crds_of_a_chart if {
	document := fixture.with_source(large({"data": {"a": fixture.letters(262144)}}), {"chart_crd": true})
	rule.findings == set() with input as document
}

test_argo_cd[name] if {
	some name, [applied, want] in {
		"with options that are not known": [{"tool": "argo"}, ["data.a"]],
		"known to apply client-side": [{"tool": "argo", "method": "client-side"}, []],
	}
	document := fixture.with_source(large({"data": {"a": fixture.letters(262144)}}), {"applied": applied})
	found := rule.findings with input as document
	fixture.ends(found) == want
}

large(fields) := fixture.with_source(
	fixture.named(object.union({"apiVersion": "v1", "kind": "ConfigMap"}, fields)),
	{"large": true},
)
