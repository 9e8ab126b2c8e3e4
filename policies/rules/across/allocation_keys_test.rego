package fleetvet.rules.across.allocation_keys_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.allocation_keys as rule

together(documents) := fixture.repository("allocation_keys", {"all.yaml": documents})

fleet := fixture.fleet_with_game_server_spec({"counters": {"rooms": {}}})

arena := {"matchLabels": {"agones.dev/fleet": "arena"}}

allocating(spec) := together([fleet, fixture.allocation(object.union({"selectors": [arena]}, spec))])

test_wording[want] if {
	some want, spec in {
		`counter "room" is not declared in Fleet "arena"; did you mean "rooms"? (this selector never matches)`: {
			"selectors": [object.union(arena, {"counters": {"room": {}}})],
			"counters": {"room": {}},
		},
		`list "rooms" is not declared in Fleet "arena" (the action is skipped)`: {"lists": {"rooms": {}}},
		`list "maps" is not declared in Fleet "arena" (the priority has no effect)`: {"priorities": [{
			"type": "List",
			"key": "maps",
		}]},
	}
	found := rule.findings with input as allocating(spec)
	fixture.messages(found) == {want}
}

test_declared if {
	spec := {"counters": {"rooms": {}}, "priorities": [{"type": "Counter", "key": "rooms"}]}
	rule.findings == set() with input as allocating(spec)
}

test_one_of_several_fleets_is_enough if {
	documents := [fixture.renamed(fixture.fleet({}), "other"), fleet, fixture.allocation({"counters": {"rooms": {}}})]
	rule.findings == set() with input as together(documents)
}
