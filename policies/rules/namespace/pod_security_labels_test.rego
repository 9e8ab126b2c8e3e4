package fleetvet.rules.namespace.pod_security_labels_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.namespace.pod_security_labels as rule

test_labels[name] if {
	some name, [mode, value, want] in {
		"a level": ["enforce", "baseline", 0],
		"a capital": ["warn", "Restricted", 1],
		"a version": ["enforce-version", "v1.34", 0],
		"no v": ["audit-version", "1.34", 1],
	}
	labels := {concat("/", ["pod-security.kubernetes.io", mode]): value}
	count(rule.findings) == want with input as fixture.core("Namespace", "games", {"metadata": {"labels": labels}})
}
