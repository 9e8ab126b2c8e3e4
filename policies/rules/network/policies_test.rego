package fleetvet.rules.network.policies_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.policies as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"peers": [
		"NetworkPolicy",
		{"spec": {"ingress": [{"from": [{"podSelector": {}}, {}, {"podSelector": {}, "ipBlock": {}}]}]}},
		[1, "ipBlock"],
	],
	"exceptions": [
		"NetworkPolicy",
		{"spec": {"egress": [{"to": [{"ipBlock": {
			"cidr": "10.0.0.0/8",
			"except": ["010.1.0.0/16", "10.0.0.0/8", "11.0.0.0/9"],
		}}]}]}},
		[1, 2],
	],
	"one port": ["NetworkPolicy", {"spec": {"egress": [{"ports": [{"port": 80, "endPort": 80}]}]}}, []],
	"ranges": [
		"NetworkPolicy",
		{"spec": {"egress": [{"ports": [{"port": 80, "endPort": 79}, {"port": "web", "endPort": 90}, {"endPort": 90}]}]}},
		["endPort", "endPort", "endPort"],
	],
}
