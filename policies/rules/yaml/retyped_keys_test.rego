package fleetvet.rules.yaml.retyped_keys_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.yaml.retyped_keys as rule

test_gives_both_spellings if {
	source := {"retyped_keys": [{"path": ["spec", "true"], "text": "on"}]}
	found := rule.findings with input as fixture.with_source(fixture.widget({"spec": {"true": 1}}), source)
	found == {{"path": ["spec", "true"], "key": true, "msg": `the unquoted key on is not read as text (stored as "true")`}}
}

test_leaves_an_unknown_field_to_its_own_rule if {
	source := {"retyped_keys": [{"path": ["spec", "true"], "text": "on"}]}
	rule.findings == set() with input as fixture.with_source(fixture.fleet({"spec": {"true": 1}}), source)
}

test_reads_the_values_of_a_chart if {
	source := {"role": "helm-values", "retyped_keys": [{"path": ["1.1"], "text": "1.10"}]}
	found := rule.findings with input as fixture.with_source(fixture.envelope({"1.1": "a"}), source)
	fixture.messages(found) == {`the unquoted key 1.10 is not read as text (the templates get "1.1")`}
}

test_says_nothing[name] if {
	some name, [document, more] in {
		"of a key that is also given twice": [fixture.widget({}), {"duplicates": [{"path": ["true"], "line": 1}]}],
		"of a word that kustomize quotes": [fixture.widget({}), {"kustomized": true}],
		"of some other tool's file": [fixture.envelope({}), {"role": "untyped"}],
	}
	source := object.union(more, {"retyped_keys": [{"path": ["true"], "text": "on"}]})
	rule.findings == set() with input as fixture.with_source(document, source)
}
