package fleetvet.rules.pod.embedded_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.embedded as rule

test_wording if {
	fields := {"spec": {"template": {"metadata": {"labels": {"a": "1.4+eu"}}}}}
	found := rule.findings with input as fixture.widget(fields)
	fixture.messages(found) == {concat(" ", [
		`label value "1.4+eu" contains "+"; use only letters, digits, "-", "_" and "."`,
		"(what is made from this template is refused)",
	])}
}

test_an_annotation_key if {
	fields := {"spec": {"template": {"metadata": {"annotations": {"a b": "c"}}}}}
	found := rule.findings with input as fixture.widget(fields)
	fixture.ends(found) == ["annotations[a b]"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"illegal label": [{"spec": {"template": {"metadata": {"labels": {"a": "1.4+eu"}}}}}, ["labels[a]"]],
		"placeholder": [
			{"spec": {"template": {"metadata": {"labels": {"a": "{{name}}", "b": "${B}", "c": "?*"}}}}},
			[],
		],
		"not a template": [{"spec": {"target": {"metadata": {"labels": {"a": "-"}}}}}, []],
		"Helm values": [{"spec": {"values": {"template": {"metadata": {"labels": {"a": "-"}}}}}}, []],
		"partial Pod": [
			{"spec": {"podTemplate": {"spec": {"containers": [{"volumeMounts": [{"name": "a"}], "own": 1}]}}}},
			[],
		],
		"illegal name": [
			{"spec": {"workers": [{"template": {"spec": {"containers": [{"name": "A"}]}}}]}},
			["[0].name"],
		],
		"illegal port": [
			{"spec": {"template": {"spec": {"containers": [{"ports": [{"containerPort": 70000}]}]}}}},
			["[0].containerPort"],
		],
		"retyped value": [
			{"spec": {"template": {"spec": {"containers": [{"env": [{"value": true}]}]}}}},
			["[0].value"],
		],
		"a repeated variable is legal": [
			{"spec": {"template": {"spec": {"containers": [{"env": [{"name": "A"}, {"name": "A"}]}]}}}},
			[],
		],
		"node selector": [
			{"spec": {"template": {"spec": {"containers": [], "nodeSelector": {"a": "-"}}}}},
			["nodeSelector[a]"],
		],
	}
	found := rule.findings with input as fixture.widget(fields)
	fixture.ends(found) == want
}
