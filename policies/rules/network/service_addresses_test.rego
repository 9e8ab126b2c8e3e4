package fleetvet.rules.network.service_addresses_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.service_addresses as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"headless": ["Service", {"spec": {"clusterIP": "None", "ipFamilies": ["IPv4", "IPv6"]}}, []],
	"no address": ["Service", {"spec": {"clusterIP": "none"}}, ["clusterIP"]],
	"only the list": ["Service", {"spec": {"clusterIPs": ["10.0.0.1"]}}, [0]],
	"one family twice": [
		"Service",
		{"spec": {
			"clusterIP": "10.0.0.1",
			"clusterIPs": ["10.0.0.1", "10.0.0.2"],
			"ipFamilyPolicy": "RequireDualStack",
		}},
		[1],
	],
	"wrong family": ["Service", {"spec": {"clusterIP": "10.0.0.1", "ipFamilies": ["IPv6"]}}, [0]],
	"single stack": ["Service", {"spec": {"ipFamilies": ["IPv4", "IPv6"]}}, ["ipFamilies"]],
	"ranges": ["Service", {"spec": {"loadBalancerSourceRanges": [" 10.0.0.0/8", "10.0.0.1"]}}, [1]],
	"node port twice": [
		"Service",
		{"spec": {"type": "NodePort", "ports": [{"nodePort": 30001}, {"nodePort": 30001}]}},
		["nodePort"],
	],
	"two protocols": [
		"Service",
		{"spec": {"type": "NodePort", "ports": [{"nodePort": 30001}, {"nodePort": 30001, "protocol": "UDP"}]}},
		[],
	],
	"health check on a node port": [
		"Service",
		{"spec": {"healthCheckNodePort": 30001, "ports": [{"nodePort": 30001}]}},
		["healthCheckNodePort"],
	],
}
