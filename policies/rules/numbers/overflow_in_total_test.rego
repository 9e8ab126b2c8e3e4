package fleetvet.rules.numbers.overflow_in_total_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.overflow_in_total as rule

fleet(replicas, capacity) := fixture.fleet({"spec": {
	"replicas": replicas,
	"template": {"spec": {"counters": {"a": {"capacity": capacity}}}},
}})

test_one_over if {
	found := rule.findings with input as fleet(2048, 4503599627370496)
	fixture.messages(found) == {concat(" ", [
		"capacity 4503599627370496 times 2048 replicas is 9223372036854775808, which does not fit an int64",
		"(the total in the status is stored as 9223372036854775807)",
	])}
}

test_just_fits if {
	rule.findings == set() with input as fleet(2048, 4503599627370495)
}

test_yields_to_the_finding_on_rounding if {
	rule.findings == set() with input as fleet(2, 8611686018427387904)
}
