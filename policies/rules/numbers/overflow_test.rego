package fleetvet.rules.numbers.overflow_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.overflow as rule

test_names_the_bound if {
	found := rule.findings with input as fixture.fleet({"spec": {"replicas": 2147483648}})
	fixture.messages(found) == {"replicas 2147483648 does not fit an int32, which ends at 2147483647 (refused on apply)"}
}

test_a_policy_is_stored_all_the_same if {
	some finding in rule.findings with input as fixture.allocation_policy({"priority": 2147483648})
	endswith(finding.msg, "(stored, but Agones cannot read the policy back)")
}

test_largest_int32_fits if {
	rule.findings == set() with input as fixture.fleet({"spec": {"replicas": 2147483647}})
}

test_int64_limits[name] if {
	some name, [capacity, want] in {
		"largest": [9223372036854775807, 0],
		"one over": [9223372036854775808, 1],
		"smallest": [-9223372036854775808, 0],
		"one under": [-9223372036854775809, 1],
		"float": [1e21, 1],
	}
	found := rule.findings with input as fixture.game_server({"counters": {"a": {"capacity": capacity}}})
	count(found) == want
}
