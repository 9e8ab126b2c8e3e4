package fleetvet.rules.autoscaler.chain_ids_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.chain_ids as rule

with_ids(ids) := fixture.autoscaler(fixture.chain_policy([{"id": id} | some id in ids]))

test_points_at_the_second if {
	found := rule.findings with input as with_ids(["a", "b", "a"])
	found == {{"path": ["spec", "policy", "chain", 2, "id"], "msg": `id "a" is given twice (refused on apply)`}}
}

test_missing_ids_collide if {
	found := rule.findings with input as with_ids([null, ""])
	fixture.messages(found) == {"a second chain entry has no id (refused on apply)"}
}

test_one_may_be_missing if {
	rule.findings == set() with input as with_ids(["a", null])
}
