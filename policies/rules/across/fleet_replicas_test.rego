package fleetvet.rules.across.fleet_replicas_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.fleet_replicas as rule

together(documents) := fixture.repository("fleet_replicas", {"all.yaml": documents})

with_replicas(replicas) := together([
	fixture.fleet({"spec": {"replicas": replicas}}),
	fixture.autoscaler(fixture.buffer_policy({})),
])

test_one_over if {
	found := rule.findings with input as with_replicas(11)
	found == {{
		"object": 0,
		"path": ["spec", "replicas"],
		"msg": `replicas 11 is above maxReplicas 10 of the autoscaler "arena" (scaled down again after each apply)`,
	}}
}

test_at_the_maximum if {
	rule.findings == set() with input as with_replicas(10)
}
