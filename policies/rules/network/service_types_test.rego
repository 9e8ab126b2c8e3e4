package fleetvet.rules.network.service_types_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.service_types as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"node port without a type": ["Service", {"spec": {"ports": [{"nodePort": 30080}]}}, ["nodePort"]],
	"node port": [
		"Service",
		{"spec": {"type": "NodePort", "ports": [{"nodePort": 30080}], "externalTrafficPolicy": "Local"}},
		[],
	],
	"class without a balancer": [
		"Service",
		{"spec": {"loadBalancerClass": "a", "loadBalancerSourceRanges": []}},
		["loadBalancerClass"],
	],
	"internal only": ["Service", {"spec": {"externalTrafficPolicy": "Local"}}, ["externalTrafficPolicy"]],
	"external IPs": ["Service", {"spec": {"externalTrafficPolicy": "Local", "externalIPs": ["192.0.2.1"]}}, []],
	"health check": [
		"Service",
		{"spec": {"type": "LoadBalancer", "healthCheckNodePort": 30001}},
		["healthCheckNodePort"],
	],
	"headless balancer": ["Service", {"spec": {"type": "LoadBalancer", "clusterIP": "None"}}, ["clusterIP"]],
	"alias": ["Service", {"spec": {"type": "ExternalName", "externalName": "a.example."}}, []],
	"alias without a name": [
		"Service",
		{"spec": {"type": "ExternalName", "clusterIP": "None"}},
		["clusterIP", "externalName"],
	],
	"alias to a URL": [
		"Service",
		{"spec": {"type": "ExternalName", "externalName": "https://a"}},
		["externalName"],
	],
	"affinity too long": [
		"Service",
		{"spec": {
			"sessionAffinity": "ClientIP",
			"sessionAffinityConfig": {"clientIP": {"timeoutSeconds": 86401}},
		}},
		["timeoutSeconds"],
	],
	"unused affinity": [
		"Service",
		{"spec": {"sessionAffinityConfig": {"clientIP": {"timeoutSeconds": 86401}}}},
		[],
	],
}
