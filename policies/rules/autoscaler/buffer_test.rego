package fleetvet.rules.autoscaler.buffer_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.buffer as rule

test_refused[want] if {
	some want, fields in {
		"bufferSize is required": {"bufferSize": null},
		"bufferSize 0 must be at least 1": {"bufferSize": 0},
		`bufferSize "3" must be an unquoted integer, or from 1% to 99%`: {"bufferSize": "3"},
		`bufferSize "100%" must be an unquoted integer, or from 1% to 99%`: {"bufferSize": "100%", "minReplicas": 1},
		"minReplicas must be at least 1 when bufferSize is a percentage": {"bufferSize": "10%"},
		"minReplicas 11 is above maxReplicas 10": {"minReplicas": 11},
		"maxReplicas 10 is below bufferSize 11": {"bufferSize": 11},
		"minReplicas 1 is neither 0 nor at least bufferSize 2": {"minReplicas": 1},
	}
	found := rule.findings with input as fixture.autoscaler(fixture.buffer_policy(fields))
	fixture.messages(found) == {concat(" ", [want, "(refused on apply)"])}
}

test_accepted[name] if {
	some name, fields in {
		"all equal": {"bufferSize": 10, "minReplicas": 10},
		"no minimum": {"bufferSize": 1, "minReplicas": 0},
		"least share": {"bufferSize": "1%", "minReplicas": 1},
		"greatest share": {"bufferSize": "99%", "minReplicas": 1},
	}
	rule.findings == set() with input as fixture.autoscaler(fixture.buffer_policy(fields))
}

test_compares_capacities_exactly_in_a_chain if {
	entry := fixture.counter_policy({"minCapacity": 9007199254740993, "maxCapacity": 9007199254740992})
	found := rule.findings with input as fixture.autoscaler(fixture.chain_policy([entry]))
	fixture.places(found) == {["spec", "policy", "chain", 0, "counter", "minCapacity"]}
}

test_inside_a_schedule_only_a_word_fails[size] if {
	some size, want in {0: 0, 11: 0, "3": 0, "lots": 1, "1.5%": 1}
	policy := fixture.scheduled(fixture.buffer_policy({"bufferSize": size}))
	count(rule.findings) == want with input as fixture.autoscaler(policy)
}
