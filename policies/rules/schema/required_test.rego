package fleetvet.rules.schema.required_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.required as rule

test_null_is_missing if {
	found := rule.findings with input as fixture.fleet({"spec": {"template": null}})
	found == {{"path": ["spec", "template"], "msg": "template is required (refused on apply)"}}
}

test_valid_fleet if {
	rule.findings == set() with input as fixture.fleet({})
}
