package fleetvet.rules.pod.classes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.classes as rule

test_wording if {
	fields := {"priority": 10}
	found := rule.findings with input as fixture.pod(fields)
	print("W pod/classes", json.marshal(fixture.messages(found)))
}

test_cases[name] if {
	some name, [fields, want] in {
		"priority": [{"priority": 10}, ["spec.priority"]],
		"priority 0": [{"priority": 0}, []],
		"with its class": [{"priority": 10, "priorityClassName": "a"}, []],
		"never preempting": [{"preemptionPolicy": "Never"}, ["spec.preemptionPolicy"]],
		"overhead": [{"overhead": {"cpu": "1m"}}, ["spec.overhead"]],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_a_running_pod_default_class if {
	fields := {"metadata": {"resourceVersion": "7"}, "spec": {"priority": 10}}
	found := rule.findings with input as fixture.pod_with(fields)
	found == set()
}
