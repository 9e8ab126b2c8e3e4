package fleetvet.rules.across.allocation_policy_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.allocation_policy as rule

together(documents) := fixture.repository("allocation_policy", {"all.yaml": documents})

policy(weight) := fixture.changed(fixture.allocation_policy({"weight": weight}), {"metadata": {"labels": {"at": "eu"}}})

allocation(at) := fixture.allocation({"multiClusterSetting": {
	"enabled": true,
	"policySelector": {"matchLabels": {"at": at}},
}})

test_wording[want] if {
	some want, documents in {
		"no allocation policy in this namespace matches": [policy(1), allocation("us")],
		"every allocation policy that matches has weight 0": [policy(0), allocation("eu")],
	}
	found := rule.findings with input as together(documents)
	fixture.messages(found) == {concat(" ", [want, "(no server is allocated)"])}
}

test_other_namespace if {
	documents := [fixture.in_namespace(policy(1), "a"), fixture.in_namespace(allocation("eu"), "b")]
	count(rule.findings) == 1 with input as together(documents)
}

test_silent[name] if {
	some name, documents in {
		"one is drained": [policy(0), policy(1), allocation("eu")],
		"no policy given": [allocation("eu")],
		"not multi-cluster": [policy(0), fixture.allocation({})],
	}
	rule.findings == set() with input as together(documents)
}
