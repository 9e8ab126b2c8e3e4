package fleetvet.rules.autoscaler.scheduled_buffer_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.scheduled_buffer as rule

inside(fields) := fixture.autoscaler(fixture.scheduled(fixture.buffer_policy(fields)))

test_warns[want] if {
	some want, fields in {
		"minReplicas 11 is above maxReplicas 10 (admitted, but the two cannot both hold)": {"minReplicas": 11},
		`bufferSize "3" is neither a count nor from 0% to 99% (admitted, and read as 3%)`: {"bufferSize": "3"},
		"bufferSize -1 is neither a count nor from 0% to 99% (admitted, but the Fleet keeps no buffer)": {"bufferSize": -1},
	}
	found := rule.findings with input as inside(fields)
	fixture.messages(found) == {want}
}

test_shares[size] if {
	some size, want in {"0%": 0, "99%": 0, "100%": 1, "-5%": 1}
	count(rule.findings) == want with input as inside({"bufferSize": size})
}

test_a_schedule_may_scale_to_nothing if {
	rule.findings == set() with input as inside({"bufferSize": 0, "minReplicas": 0})
}
