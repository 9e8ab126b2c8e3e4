package fleetvet.rules.pod.recent_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.recent_fields as rule

test_wording if {
	fields := {"hostnameOverride": "a"}
	found := rule.findings with input as fixture.pod(fields)
	print("W pod/recent_fields", json.marshal(fixture.messages(found)))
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
