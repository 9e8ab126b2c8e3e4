package fleetvet.rules.autoscaler.overwritten_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.overwritten as rule

every_seconds(seconds) := fixture.changed(
	fixture.autoscaler(fixture.buffer_policy({})),
	{"spec": {"sync": {"fixedInterval": {"seconds": seconds}}}},
)

test_zero if {
	found := rule.findings with input as every_seconds(0)
	fixture.messages(found) == {"seconds 0 gives way to the default (stored as 30)"}
}

test_others[seconds] if {
	some seconds in [-1, 1]
	rule.findings == set() with input as every_seconds(seconds)
}
