package fleetvet.rules.autoscaler.policy_block_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.policy_block as rule

test_wording[want] if {
	some want, policy in {
		"type Buffer needs a buffer block (refused on apply)": {"type": "Buffer"},
		"type Schedule needs a schedule block (refused on apply)": fixture.chain_policy([{"type": "Schedule"}]),
		"the chain has no entries (admitted, then Agones' controller panics)": fixture.chain_policy([]),
	}
	found := rule.findings with input as fixture.autoscaler(policy)
	fixture.messages(found) == {want}
}

test_inside_a_schedule if {
	found := rule.findings with input as fixture.autoscaler(fixture.scheduled({"type": "List"}))
	found == {{
		"path": ["spec", "policy", "schedule", "policy", "list"],
		"msg": "type List needs a list block (admitted, then Agones' controller panics once the schedule is active)",
	}}
}

test_a_block_that_is_not_selected_is_not_checked if {
	policy := object.union(fixture.buffer_policy({}), {"chain": [{"type": "List"}]})
	rule.findings == set() with input as fixture.autoscaler(policy)
}
