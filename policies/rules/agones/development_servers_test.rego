package fleetvet.rules.agones.development_servers_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.development_servers as rule

server(address, port) := fixture.with_dev_address(fixture.game_server({"ports": [port]}), address)

static := {"portPolicy": "Static", "hostPort": 7000}

test_refused[want] if {
	some want, document in {
		`the dev address "localhost" is not an IP address`: server("localhost", static),
		`the dev address "10.0.0.01" is not an IP address`: server("10.0.0.01", static),
		"a development server's port must be Static, not Dynamic": server("10.0.0.1", {}),
		"a development server's port needs a hostPort": server("10.0.0.1", {"portPolicy": "Static"}),
	}
	found := rule.findings with input as document
	fixture.messages(found) == {concat(" ", [want, "(refused on apply)"])}
}

test_accepted[address] if {
	some address, port in {"10.0.0.1": static, "2001:0db8::01": static, "": {}}
	rule.findings == set() with input as server(address, port)
}

test_a_template_fails_later if {
	template := {"metadata": {"annotations": {"agones.dev/dev-address": "10.0.0.1"}}, "spec": {"ports": [{}]}}
	some finding in rule.findings with input as fixture.fleet({"spec": {"template": template}})
	endswith(finding.msg, "(the Fleet is admitted, then each of its GameServers is refused)")
}
