package fleetvet.rules.agones.no_host_port_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.no_host_port as rule

test_warns[want] if {
	some want, port in {
		"a Static port has no hostPort": {"portPolicy": "Static"},
		`range "voice" is not an installed port range`: {"range": "voice"},
	}
	found := rule.findings with input as fixture.game_server({"ports": [port]})
	fixture.messages(found) == {concat(" ", [want, "(admitted, but players are sent to port 0)"])}
}

test_accepted if {
	rule.findings == set() with input as fixture.game_server({"ports": [
		{"portPolicy": "Static", "hostPort": 1, "range": "voice"},
		{"range": "default"},
		{"portPolicy": "None", "range": "voice"},
	]})
}

test_a_running_server_shows_that_its_range_is_installed if {
	rule.findings == set() with input as fixture.as_exported(fixture.game_server({"ports": [{"range": "voice"}]}))
}

test_none_on_autopilot[name] if {
	some name, [ports, want] in {
		"beside a Dynamic port": [[{}, {"portPolicy": "None"}], ["[1].portPolicy"]],
		"alone": [[{"portPolicy": "None"}], []],
	}
	found := rule.findings with input as fixture.on_autopilot(fixture.game_server({"ports": ports}))
	fixture.ends(found) == want
}
