package fleetvet.rules.agones.feature_gates_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.feature_gates as rule

test_each_gate[subject] if {
	some subject, [gate, spec] in {
		"players": ["PlayerTracking", {"template": {"spec": {"players": {}}}}],
		"counters": ["CountsAndLists", {"template": {"spec": {"counters": {"a": {}}}}}],
		"lists": ["CountsAndLists", {"template": {"spec": {"lists": {"a": {}}}}}],
		"priorities": ["CountsAndLists", {"priorities": [{"type": "List"}]}],
		"portPolicy None": ["PortPolicyNone", {"template": {"spec": {"ports": [{"portPolicy": "None"}]}}}],
	}
	fleet := fixture.fleet({"spec": spec})
	found := rule.findings with input as fixture.with_gates(fleet, {gate: false})
	fixture.messages(found) == {sprintf("%s needs the feature gate %s, which is off (refused on apply)", [subject, gate])}
	rule.findings == set() with input as fixture.with_gates(fleet, {gate: true})
}

test_defaults if {
	found := rule.findings with input as fixture.game_server({"players": {}, "counters": {"a": {}}})
	fixture.places(found) == {["spec", "players"]}
}

test_an_empty_map_survives_only_in_a_set if {
	off := {"CountsAndLists": false}
	rule.findings == set() with input as fixture.with_gates(fixture.game_server({"counters": {}}), off)
	count(rule.findings) == 1 with input as fixture.with_gates(fixture.set_with_game_server_spec({"counters": {}}), off)
}
