package fleetvet.rules.agones.port_names_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.port_names as rule

test_points_at_the_second if {
	found := rule.findings with input as fixture.game_server({"ports": [{"name": "a"}, {"name": "b"}, {"name": "a"}]})
	found == {{
		"path": ["spec", "ports", 2, "name"],
		"msg": `port name "a" is given twice (admitted, but clients cannot tell the ports apart)`,
	}}
}

test_a_split_port_takes_two_names[taken] if {
	some taken in ["a-tcp", "a-udp"]
	found := rule.findings with input as fixture.game_server({"ports": [{"name": taken}, tcp_udp("a")]})
	found == {{
		"path": ["spec", "ports", 1, "name"],
		"msg": concat(" ", [
			sprintf(`TCPUDP port "a" is split in two, and another port is already named %q`, [taken]),
			"(admitted, but clients cannot tell the ports apart)",
		]),
	}}
}

tcp_udp(name) := {"name": name, "protocol": "TCPUDP"}

test_accepted[name] if {
	some name, ports in {
		"unnamed": [{}, {}],
		"renamed by Agones": [{"name": "a"}, tcp_udp("a")],
		"both renamed": [tcp_udp("a"), tcp_udp("a-tcp")],
	}
	rule.findings == set() with input as fixture.game_server({"ports": ports})
}
