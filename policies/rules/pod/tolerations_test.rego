package fleetvet.rules.pod.tolerations_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.tolerations as rule

test_wording if {
	fields := {"tolerations": [{"effect": "NoSchedule"}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {"without a key, operator must be Exists (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"no key": [{"tolerations": [{"effect": "NoSchedule"}]}, ["[0].operator"]],
		"everything": [{"tolerations": [{"operator": "Exists"}]}, []],
		"Exists with a value": [
			{"tolerations": [{"key": "a", "operator": "Exists", "value": "b"}]},
			["[0].value"],
		],
		"seconds alone": [{"tolerations": [{"key": "a", "tolerationSeconds": 0}]}, ["[0].tolerationSeconds"]],
		"seconds with NoExecute": [
			{"tolerations": [{"key": "a", "effect": "NoExecute", "tolerationSeconds": 0}]},
			[],
		],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}
