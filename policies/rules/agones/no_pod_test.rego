package fleetvet.rules.agones.no_pod_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.no_pod as rule

in_state(state) := fixture.changed(fixture.game_server({}), {"status": {"state": state}})

test_warns[want] if {
	some want, document in {
		`state "Ready" is stored as written`: in_state("Ready"),
		"an empty dev address still makes a development server": fixture.with_dev_address(fixture.game_server({}), ""),
	}
	found := rule.findings with input as document
	fixture.messages(found) == {concat(" ", [want, "(admitted, but no Pod is made)"])}
}

test_accepted[name] if {
	some name, document in {
		"no state": in_state(""),
		"first state": in_state("Creating"),
		"exported": fixture.as_exported(in_state("Ready")),
		"development server": fixture.with_dev_address(in_state("Allocated"), "10.0.0.1"),
	}
	rule.findings == set() with input as document
}
