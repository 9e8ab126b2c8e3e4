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
