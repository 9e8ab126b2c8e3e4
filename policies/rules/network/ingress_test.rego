package fleetvet.rules.network.ingress_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.ingress as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"empty": ["Ingress", {"spec": {}}, ["spec"]],
	"no backend": ["Ingress", {"spec": {"defaultBackend": {}}}, ["defaultBackend"]],
	"name and number": [
		"Ingress",
		{"spec": {"defaultBackend": {"service": {"name": "a", "port": {"name": "a", "number": 80}}}}},
		["number"],
	],
	"zero is no number": [
		"Ingress",
		{"spec": {"defaultBackend": {"service": {"name": "1a", "port": {"name": "a", "number": 0}}}}},
		["name"],
	],
	"address as host": ["Ingress", {"spec": {"rules": [{"host": "192.0.2.1"}]}}, ["host"]],
	"unclean path": [
		"Ingress",
		{"spec": {"rules": [{"http": {"paths": [
			{"path": "/a//b", "pathType": "Exact"},
			{"path": "/a/..b", "pathType": "Exact"},
		]}}]}},
		["path"],
	],
	"free path": [
		"Ingress",
		{"spec": {"rules": [{"http": {"paths": [{"pathType": "ImplementationSpecific"}]}}]}},
		[],
	],
	"two classes": [
		"Ingress",
		{
			"metadata": {"annotations": {"kubernetes.io/ingress.class": "a"}},
			"spec": {"ingressClassName": "b", "rules": [{}]},
		},
		["ingressClassName"],
	],
	"scope without a namespace": [
		"IngressClass",
		{"spec": {"parameters": {"scope": "Namespace"}}},
		["namespace"],
	],
	"namespace without a scope": ["IngressClass", {"spec": {"parameters": {"namespace": "a"}}}, ["namespace"]],
}
