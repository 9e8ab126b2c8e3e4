package fleetvet.rules.pod.recent_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.recent_fields as rule

test_wording if {
	fields := {"hostnameOverride": "a"}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {concat(" ", [
		"hostnameOverride is new in Kubernetes 1.34",
		"(its feature gate is off there by default, so it is dropped)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"of 1.34": [{"hostnameOverride": "a"}, ["spec.hostnameOverride"]],
		"of 1.36": [{"schedulingGroup": {}}, ["spec.schedulingGroup"]],
		"older": [{"hostUsers": false}, []],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_at_a_webhook_kept_by_the_cluster if {
	fields := {"metadata": {"uid": "a"}, "spec": {"hostnameOverride": "a"}}
	found := rule.findings with input as fixture.pod_with(fields)
	found == set()
}
