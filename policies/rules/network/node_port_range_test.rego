package fleetvet.rules.network.node_port_range_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.node_port_range as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"inside": [
		"Service",
		{"spec": {"type": "NodePort", "ports": [{"nodePort": 30000}, {"nodePort": 32767}, {"nodePort": 0}]}},
		[],
	],
	"outside": [
		"Service",
		{"spec": {"type": "NodePort", "ports": [{"nodePort": 29999}, {"nodePort": 32768}]}},
		["nodePort", "nodePort"],
	],
}
