package fleetvet.rules.house.required_labels_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.house.required_labels as rule

labelled(metadata) := fixture.with_settings(
	fixture.fleet({"metadata": metadata}),
	{"house": {"requiredLabels": {"team": "", "tier": "gold|silver"}}},
)

test_missing_label if {
	found := rule.findings with input as labelled({"labels": {"tier": "gold"}})
	found == {{"path": ["metadata", "labels", "team"], "msg": `label "team" is required (against a house rule)`}}
}

test_the_whole_value_must_match if {
	found := rule.findings with input as labelled({"labels": {"team": "", "tier": "golden"}})
	fixture.messages(found) == {`label "tier" is "golden", which does not match gold|silver (against a house rule)`}
}

test_leaves_what_a_controller_made if {
	rule.findings == set() with input as labelled({"ownerReferences": [{"controller": true}]})
}

test_believes_no_untrusted_owner if {
	owned := labelled({"labels": {"tier": "gold"}, "ownerReferences": [{"controller": true}]})
	found := rule.findings with input as object.union(owned, {"untrusted_owner": true})
	fixture.messages(found) == {`label "team" is required (against a house rule)`}
}

test_off_until_configured if {
	rule.findings == set() with input as fixture.fleet({})
}
