package fleetvet.rules.pod.service_account_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.service_account as rule

test_wording if {
	fields := {"serviceAccount": "Arena"}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {concat(" ", [
		`serviceAccount "Arena" is not a name of lower-case letters, digits and inner "-" and "."`,
		"(refused on apply)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"capitals": [{"serviceAccount": "Arena"}, ["spec.serviceAccount"]],
		"legal": [{"serviceAccount": "arena"}, []],
		"overridden": [{"serviceAccount": "Arena", "serviceAccountName": "arena"}, []],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}
