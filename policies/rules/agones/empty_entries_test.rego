package fleetvet.rules.agones.empty_entries_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.empty_entries as rule

test_null_is_dropped if {
	found := rule.findings with input as fixture.game_server({"lists": {"players": null}, "counters": {"rooms": {}}})
	found == {{"path": ["spec", "lists", "players"], "key": true, "msg": `list "players" has no value (dropped on apply)`}}
}

test_leaves_other_maps_alone if {
	rule.findings == set() with input as fixture.fleet_with_pod_spec({"nodeSelector": {"pool": null}})
	rule.findings == set() with input as fixture.game_server({"ports": [null]})
}
