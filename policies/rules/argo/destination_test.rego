package fleetvet.rules.argo.destination_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.argo.destination as rule

test_cases[name] if {
	some name, [destination, want] in {
		"both": [{"name": "eu", "server": "https://eu.example"}, {["spec", "destination", "server"]}],
		"a name": [{"name": "eu"}, set()],
		"a server beside an empty name": [{"name": "", "server": "https://eu.example"}, set()],
	}
	app := {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": {"destination": destination}}
	found := rule.findings with input as fixture.widget(app)
	fixture.places(found) == want
}
