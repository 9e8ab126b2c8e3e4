package fleetvet.rules.agones.port_ranges_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.port_ranges as rule

with_port(port) := fixture.fleet_with_game_server_spec({"ports": [port]})

passthrough := with_port({"portPolicy": "Passthrough", "range": "voice"})

test_wording if {
	found := rule.findings with input as with_port({"portPolicy": "Passthrough", "range": "defualt"})
	found == {{
		"path": fixture.in_game_server(["ports", 0, "range"]),
		"msg": concat(" ", [
			`range "defualt" is not an installed port range; did you mean "default"?`,
			"(the Fleet is admitted, then its Pod is refused)",
		]),
	}}
}

test_cases[name] if {
	some name, [document, want] in {
		"unknown": [passthrough, 1],
		"installed": [fixture.with_settings(passthrough, {"agones": {"portRanges": {"voice": {"min": 1, "max": 2}}}}), 0],
		"gate off": [fixture.with_gates(passthrough, {"PortRanges": false}), 0],
		"empty": [with_port({"portPolicy": "Passthrough", "range": ""}), 0],
		"both protocols": [with_port({"protocol": "TCPUDP", "range": "voice"}), 1],
		"dynamic": [with_port({"range": "voice"}), 0],
		"static": [with_port({"portPolicy": "Static", "protocol": "TCPUDP", "range": "voice"}), 0],
	}
	count(rule.findings) == want with input as document
}
