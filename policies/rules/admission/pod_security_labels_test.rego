package fleetvet.rules.admission.pod_security_labels_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.admission.pod_security_labels as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"valid": [
		"Namespace",
		{"metadata": {"labels": {
			"pod-security.kubernetes.io/warn": "restricted",
			"pod-security.kubernetes.io/warn-version": "latest",
			"pod-security.kubernetes.io/other": "a",
		}}},
		[],
	],
	"level": [
		"Namespace",
		{"metadata": {"labels": {"pod-security.kubernetes.io/audit": "strict"}}},
		["pod-security.kubernetes.io/audit"],
	],
	"version": [
		"Namespace",
		{"metadata": {"labels": {"pod-security.kubernetes.io/audit-version": "1.34"}}},
		["pod-security.kubernetes.io/audit-version"],
	],
}
