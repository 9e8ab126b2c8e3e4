package fleetvet.rules.workload.service_ports_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.service_ports as rule

test_wording if {
	fields := {}
	found := rule.findings with input as service(fields)
	fixture.messages(found) == {"ports is required (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"no ports": [{}, ["spec.ports"]],
		"headless": [{"clusterIP": "None"}, []],
		"one without a name": [{"ports": [{"port": 80}]}, []],
		"two, one without a name": [{"ports": [{"port": 80}, {"name": "a", "port": 81}]}, ["[0].name"]],
		"one number twice": [
			{"ports": [{"name": "a", "port": 80}, {"name": "b", "port": 80, "protocol": "TCP"}]},
			["[1].port"],
		],
		"two protocols": [
			{"ports": [{"name": "a", "port": 53}, {"name": "b", "port": 53, "protocol": "UDP"}]},
			[],
		],
	}
	found := rule.findings with input as service(fields)
	fixture.ends(found) == want
}

service(fields) := fixture.named({"apiVersion": "v1", "kind": "Service", "spec": fields})
