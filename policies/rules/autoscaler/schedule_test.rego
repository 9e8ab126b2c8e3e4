package fleetvet.rules.autoscaler.schedule_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.schedule as rule

between(start, end) := fixture.autoscaler(fixture.schedule_policy({"between": {"start": start, "end": end}}))

lasting(duration) := fixture.autoscaler(fixture.schedule_policy({"activePeriod": {"duration": duration}}))

ended := between("2000-01-01T00:00:00Z", "2001-01-01T00:00:00Z")

test_ended if {
	found := rule.findings with input as ended
	fixture.messages(found) == {`end "2001-01-01T00:00:00Z" is in the past (refused on apply)`}
}

test_ended_in_a_cluster if {
	rule.findings == set() with input as fixture.as_exported(ended)
}

test_order[name] if {
	some name, [start, end, want] in {
		"equal": ["2199-01-01T02:00:00+02:00", "2199-01-01T00:00:00Z", 0],
		"a second early": ["2199-01-01T00:00:01Z", "2199-01-01T00:00:00Z", 1],
		"zero time": ["0001-01-01T00:00:00Z", "2199-01-01T00:00:00Z", 1],
		"for ever": ["1000-01-01T00:00:00Z", "9999-12-31T23:59:59Z", 0],
		"far and reversed": ["9999-01-01T00:00:00Z", "2999-01-01T00:00:00Z", 1],
		"left to the schema": ["2199-01-01", "soon", 0],
	}
	count(rule.findings) == want with input as between(start, end)
}

test_durations[duration] if {
	some duration, want in {
		"": 0, "0": 0, "1h30m": 0, "-1.5h": 0, ".5s": 0, "2562047h": 0, "0.99999999h": 0,
		"2562048h": 1, "2d": 1, "90": 1, "1h 30m": 1, "h": 1,
	}
	count(rule.findings) == want with input as lasting(duration)
}
