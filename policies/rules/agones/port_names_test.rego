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

test_accepted[name] if {
	some name, ports in {"unnamed": [{}, {}], "renamed by Agones": [{"name": "a"}, {"name": "a", "protocol": "TCPUDP"}]}
	rule.findings == set() with input as fixture.game_server({"ports": ports})
}
