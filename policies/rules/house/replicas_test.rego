package fleetvet.rules.house.replicas_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.house.replicas as rule

bounded(base) := fixture.with_settings(base, {"house": {"replicas": {"min": 2, "max": 100}}})

test_limits[name] if {
	some name, [replicas, want] in {
		"one under": [1, {"replicas 1 is below the minimum of 2 (against a house rule)"}],
		"at the minimum": [2, set()],
		"at the maximum": [100, set()],
		"one over": [101, {"replicas 101 is above the maximum of 100 (against a house rule)"}],
		"left to an autoscaler": [null, set()],
		"of the wrong type": ["many", set()],
	}
	found := rule.findings with input as bounded(fixture.fleet({"spec": {"replicas": replicas}}))
	fixture.messages(found) == want
}

test_a_buffer_policy if {
	found := rule.findings with input as bounded(fixture.autoscaler(fixture.buffer_policy({"maxReplicas": 101})))
	fixture.ends(found) == ["buffer.maxReplicas"]
}

test_a_scale_without_replicas_means_zero if {
	scale := fixture.widget({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {}})
	found := rule.findings with input as bounded(scale)
	found == {{
		"path": ["spec", "replicas"],
		"msg": "replicas 0 is below the minimum of 2 (against a house rule)",
		"data": {"bound": "min", "value": "0"},
	}}
}

test_leaves_a_controlled_set if {
	owned := {"kind": "GameServerSet", "metadata": {"ownerReferences": [{"controller": true}]}, "spec": {"replicas": 0}}
	rule.findings == set() with input as bounded(fixture.fleet(owned))
}

test_off_until_configured if {
	rule.findings == set() with input as fixture.fleet({})
}
