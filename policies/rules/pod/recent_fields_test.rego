package fleetvet.rules.pod.recent_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.recent_fields as rule

test_wording if {
	given := fixture.on_kubernetes(fixture.pod({"hostnameOverride": "a"}), 33)
	found := rule.findings with input as given
	fixture.messages(found) == {"hostnameOverride is new in Kubernetes 1.34 (Kubernetes 1.33 refuses it on apply)"}
}

test_in_a_pod[name] if {
	some name, [minor, fields, want] in {
		"too early": [33, {"hostnameOverride": "a"}, ["spec.hostnameOverride"]],
		"known": [34, {"hostnameOverride": "a"}, []],
		"before its only release": [34, {"workloadRef": {"name": "a", "podGroup": "b"}}, ["spec.workloadRef"]],
		"in it": [35, {"workloadRef": {"name": "a", "podGroup": "b"}}, []],
		"after it": [36, {"workloadRef": {"name": "a", "podGroup": "b"}}, ["spec.workloadRef"]],
		"older": [31, {"hostUsers": false}, []],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod(fields), minor)
	fixture.ends(found) == want
}

test_in_a_fleet[name] if {
	some name, [minor, fields, want] in {
		"too early": [56, {"hostnameOverride": "a"}, ["spec.hostnameOverride"]],
		"known": [57, {"hostnameOverride": "a"}, []],
		"of 1.35, too early": [59, {"workloadRef": {"name": "a", "podGroup": "b"}}, ["spec.workloadRef"]],
		"of 1.35": [60, {"workloadRef": {"name": "a", "podGroup": "b"}}, []],
		"of 1.32": [50, {"resources": {}}, []],
	}
	found := rule.findings with input as fixture.on_agones(fixture.fleet_with_pod_spec(fields), minor)
	fixture.ends(found) == want
}

test_at_a_webhook_kept_by_the_cluster if {
	fields := {"metadata": {"uid": "a"}, "spec": {"schedulingGroup": {}}}
	found := rule.findings with input as fixture.pod_with(fields)
	found == set()
}
