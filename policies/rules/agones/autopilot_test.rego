package fleetvet.rules.agones.autopilot_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.autopilot as rule

test_wording if {
	given := fixture.on_autopilot(fixture.game_server({"scheduling": "Distributed"}))
	found := rule.findings with input as given
	fixture.messages(found) == {"on GKE Autopilot, scheduling Distributed is not available (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"packed": [{"scheduling": "Packed"}, []],
		"distributed": [{"scheduling": "Distributed"}, ["spec.scheduling"]],
		"static": [{"ports": [{"portPolicy": "Static"}]}, ["[0].portPolicy"]],
		"a range": [{"ports": [{"range": "voice"}]}, ["[0].range"]],
		"a range under None": [{"ports": [{"range": "voice", "portPolicy": "None"}]}, []],
		"on upgrade": [{"eviction": {"safe": "OnUpgrade"}}, []],
	}
	found := rule.findings with input as fixture.on_autopilot(fixture.fleet_with_game_server_spec(fields))
	fixture.ends(found) == want
}

test_with_its_gates_off[name] if {
	some name, [minor, fields, want] in {
		"passthrough": [53, {"ports": [{"portPolicy": "Passthrough"}]}, ["[0].portPolicy"]],
		"its gate is fixed": [54, {"ports": [{"portPolicy": "Passthrough"}]}, []],
		"on upgrade": [57, {"eviction": {"safe": "OnUpgrade"}}, ["eviction.safe"]],
	}
	found := rule.findings with input as gates_off(fixture.on_agones(fixture.game_server(fields), minor))
	fixture.ends(found) == want
}

gates_off(base) := fixture.with_settings(fixture.on_autopilot(base), {"agones": {"featureGates": {
	"AutopilotPassthroughPort": false,
	"GKEAutopilotExtendedDurationPods": false,
}}})

test_a_set_has_no_default if {
	found := rule.findings with input as fixture.on_autopilot(fixture.fleet({"kind": "GameServerSet"}))
	fixture.places(found) == {["spec", "scheduling"]}
}

test_elsewhere if {
	found := rule.findings with input as fixture.game_server({"scheduling": "Distributed"})
	found == set()
}
