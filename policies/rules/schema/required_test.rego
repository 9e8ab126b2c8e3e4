package fleetvet.rules.schema.required_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.required as rule

test_null_is_missing if {
	found := rule.findings with input as fixture.fleet({"spec": {"template": null}})
	found == {{"path": ["spec", "template"], "msg": "template is required (refused on apply)"}}
}

test_who_misses_a_field_of_the_pod[want] if {
	mount := {"template": {"spec": {"containers": [fixture.container({"volumeMounts": [{"name": "maps"}]})]}}}
	no_image := fixture.set_with_game_server_spec({"template": {"spec": {"containers": [{"name": "game"}]}}})
	some want, document in {
		"mountPath is required (the Fleet is admitted, then its Pod is refused)": fixture.fleet_with_game_server_spec(mount),
		"mountPath is required (refused on apply)": fixture.set_with_game_server_spec(mount),
		"image is required (the GameServerSet is admitted, then its Pod is refused)": no_image,
		"containers is required (refused on apply)": fixture.fleet_with_pod_spec({"containers": null}),
	}
	fixture.messages(rule.findings) == {want} with input as document
}

test_valid_fleet if {
	rule.findings == set() with input as fixture.fleet({})
}
