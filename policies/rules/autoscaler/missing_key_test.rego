package fleetvet.rules.autoscaler.missing_key_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.missing_key as rule

test_no_key if {
	found := rule.findings with input as fixture.autoscaler(fixture.counter_policy({"key": null}))
	found == {{
		"path": ["spec", "policy", "counter", "key"],
		"msg": "the Counter policy has no key (admitted, then each sync fails)",
	}}
}

test_key if {
	rule.findings == set() with input as fixture.autoscaler(fixture.counter_policy({}))
}
