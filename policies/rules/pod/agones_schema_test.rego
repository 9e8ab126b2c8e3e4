package fleetvet.rules.pod.agones_schema_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.agones_schema as rule

test_wording if {
	fields := {"resources": {"limits": {"cpu": 2}}}
	found := rule.findings with input as fixture.fleet_with_container(fields)
	fixture.messages(found) == {"cpu 2 must be a string (refused when the Fleet is applied again, or server-side)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"bare number": [{"resources": {"limits": {"cpu": 2}}}, ["limits.cpu"]],
		"quoted number": [{"resources": {"limits": {"cpu": "2"}}}, []],
		"null argument": [{"args": ["a", null]}, ["args[1]"]],
		"header without a value": [
			{"livenessProbe": {"httpGet": {"httpHeaders": [{"name": "a"}]}}},
			["[0].value"],
		],
		"empty header": [{"livenessProbe": {"httpGet": {"httpHeaders": [{"name": "a", "value": ""}]}}}, []],
		"no such signal": [{"lifecycle": {"stopSignal": "TERM"}}, ["lifecycle.stopSignal"]],
	}
	found := rule.findings with input as fixture.fleet_with_container(fields)
	fixture.ends(found) == want
}

test_outside_agones_bare_number if {
	fields := {"resources": {"limits": {"cpu": 2}}}
	found := rule.findings with input as fixture.pod_with_container(fields)
	found == set()
}

test_scale_io_without_a_secret if {
	volume := {"name": "a", "scaleIO": {"gateway": "a", "system": "a"}}
	found := rule.findings with input as fixture.fleet_with_pod_spec({"volumes": [volume]})
	fixture.messages(found) == {"secretRef is required, even if it is empty (refused on apply)"}
}
