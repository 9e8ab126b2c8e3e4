package fleetvet.rules.workload.secret_types_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.secret_types as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"half a certificate": ["Secret", {"type": "kubernetes.io/tls", "data": {"tls.crt": ""}}, ["type"]],
	"keys without values": [
		"Secret",
		{"type": "kubernetes.io/tls", "data": {"tls.crt": null}, "stringData": {"tls.key": ""}},
		[],
	],
	"only a password": ["Secret", {"type": "kubernetes.io/basic-auth", "stringData": {"password": "a"}}, []],
	"JSON": ["Secret", {"type": "kubernetes.io/dockercfg", "data": {".dockercfg": "e30="}}, []],
	"a JSON list": [
		"Secret",
		{"type": "kubernetes.io/dockercfg", "data": {".dockercfg": "e30="}, "stringData": {".dockercfg": "[]"}},
		[".dockercfg"],
	],
	"empty key": [
		"Secret",
		{"type": "kubernetes.io/ssh-auth", "data": {"ssh-privatekey": ""}},
		["ssh-privatekey"],
	],
	"token": ["Secret", {"type": "kubernetes.io/service-account-token"}, ["type"]],
}
