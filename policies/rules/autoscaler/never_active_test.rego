package fleetvet.rules.autoscaler.never_active_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.never_active as rule

lasting(duration) := fixture.autoscaler(fixture.schedule_policy({"activePeriod": {"duration": duration}}))

test_negative if {
	found := rule.findings with input as lasting("-1h30m")
	fixture.messages(found) == {`duration "-1h30m" is not positive (admitted, but the period is over as it starts)`}
}

test_others[duration] if {
	some duration, want in {"0s": 1, "0h30m": 0, "": 0, "-2d": 0}
	count(rule.findings) == want with input as lasting(duration)
}
