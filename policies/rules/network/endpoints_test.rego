package fleetvet.rules.network.endpoints_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.endpoints as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"special addresses": [
		"Service",
		{"spec": {"externalIPs": ["192.0.2.1", "0.0.0.0", "::1", "fe80::1"]}},
		[1, 2, 3],
	],
	"no address": ["Endpoints", {"subsets": [{"ports": [{"port": 80}]}]}, [0]],
	"unnamed ports": [
		"Endpoints",
		{"subsets": [{"addresses": [{"ip": "127.0.0.1"}], "ports": [{"port": 80}, {"name": "a", "port": 81}]}]},
		["ip", "name"],
	],
	"slice with unnamed ports": ["EndpointSlice", {"ports": [{"port": 80}, {"port": 81}]}, ["name"]],
	"wrong family": [
		"EndpointSlice",
		{"addressType": "IPv6", "endpoints": [{"addresses": ["fd00::1", "192.0.2.1"]}]},
		[1],
	],
	"names": [
		"EndpointSlice",
		{"addressType": "FQDN", "endpoints": [{"addresses": ["db.example.", "db"]}]},
		[1],
	],
}
