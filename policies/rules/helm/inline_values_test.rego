package fleetvet.rules.helm.inline_values_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.inline_values as rule

release(values) := fixture.widget({
	"apiVersion": "helm.toolkit.fluxcd.io/v2",
	"kind": "HelmRelease",
	"spec": {"values": values},
})

application(lines) := fixture.widget({
	"apiVersion": "argoproj.io/v1alpha1",
	"kind": "Application",
	"spec": {"sources": [{"helm": {"values": lines}}]},
})

test_last_zero[name] if {
	some name, [key, want] in {
		"tag": ["tag", 1],
		"ratio": ["ratio", 0],
	}
	found := rule.findings with input as fixture.with_source(
		release({key: 2.3}),
		{"respelled": [{"path": ["spec", "values", key], "text": "2.30", "value": 2.3}]},
	)
	count(found) == want
}

test_first_zero[written] if {
	some written, [number, want] in {"012345678901": [12345678901, 1], "02775": [1533, 0]}
	found := rule.findings with input as fixture.with_source(
		release({"account": number}),
		{"respelled": [{"path": ["spec", "values", "account"], "text": written, "value": number}]},
	)
	count(found) == want
}

test_ids[name] if {
	some name, [id, want] in {
		"2^53": [9007199254740992, 0],
		"one more": [9007199254740993, 1],
		"large but exact": [432000000, 0],
	}
	found := rule.findings with input as release({"id": id})
	count(found) == want
}

test_values_as_text[name] if {
	some name, [lines, want] in {
		"tag": ["image:\n  tag: 2.30 # new\n", 1],
		"whole tag": ["tag: 2.31", 0],
		"three parts": ["tag: 2.30.0", 0],
		"quoted": [`tag: "2.30"`, 0],
		"first zero": ["account: 012345678901", 1],
		"id": ["channel: 9007199254740993", 1],
	}
	found := rule.findings with input as application(lines)
	count(found) == want
}
