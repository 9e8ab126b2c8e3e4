package fleetvet.rules.across.autoscaler_key_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.autoscaler_key as rule

repository(files) := fixture.repository("autoscaler_key", files)

together(documents) := repository({"all.yaml": documents})

fleet(spec) := fixture.fleet_with_game_server_spec(spec)

autoscaler := fixture.autoscaler(fixture.counter_policy({}))

complete := fleet({"counters": {"rooms": {"count": 3, "capacity": 4}}})

test_wording[want] if {
	some want, spec in {
		`is not declared; did you mean "room"? (admitted, then each sync fails)`: {"counters": {"room": {}}},
		"is not declared (admitted, then each sync fails)": {"lists": {"rooms": {}}},
		"has no spare capacity (admitted, then scaling up fails)": {"counters": {"rooms": {"count": 1000}}},
	}
	found := rule.findings with input as together([fleet(spec), autoscaler])
	fixture.messages(found) == {concat(" ", [`counter "rooms" of Fleet "arena"`, want])}
}

test_full_list_in_a_chained_schedule if {
	policy := fixture.chain_policy([fixture.scheduled({"type": "List", "list": {"key": "maps"}})])
	documents := [fleet({"lists": {"maps": {"capacity": 1, "values": ["a"]}}}), fixture.autoscaler(policy)]
	found := rule.findings with input as together(documents)
	fixture.places(found) == {["spec", "policy", "chain", 0, "schedule", "policy", "list", "key"]}
}

test_each_environment_has_its_own_fleet if {
	found := rule.findings with input as repository({
		"prod/autoscalers/a.yaml": [autoscaler],
		"prod/fleets/a.yaml": [complete],
		"test/autoscalers/a.yaml": [autoscaler],
		"test/fleets/a.yaml": [fleet({})],
	})
	[finding.object | some finding in found] == [2]
}

test_silent[name] if {
	some name, files in {
		"declared": {"a.yaml": [complete, autoscaler]},
		"no telling which Fleet": {"base/a.yaml": [autoscaler], "eu/a.yaml": [fleet({})], "us/a.yaml": [complete]},
		"a patch may add it": {"base/a.yaml": [fleet({}), autoscaler], "eu/a.yaml": [fixture.as_patch(complete)]},
	}
	rule.findings == set() with input as repository(files)
}
