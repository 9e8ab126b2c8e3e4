package fleetvet.rules.pod.repeated_env_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.repeated_env as rule

test_wording if {
	fields := {"env": [{"name": "A", "value": "a"}, {"name": "B"}, {"name": "A", "value": "b"}]}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.messages(found) == {`variable "A" is set twice (the last one wins)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"twice": [
			{"env": [{"name": "A", "value": "a"}, {"name": "B"}, {"name": "A", "value": "b"}]},
			["[2].name"],
		],
		"another case": [{"env": [{"name": "A"}, {"name": "a"}]}, []],
		"built on the first": [{"env": [{"name": "A", "value": "a"}, {"name": "A", "value": "$(A):b"}]}, []],
		"no names": [{"env": [{"value": "a"}, {"value": "a"}]}, []],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.ends(found) == want
}
