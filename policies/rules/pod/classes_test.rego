package fleetvet.rules.pod.classes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.classes as rule

test_wording if {
	fields := {"priority": 10}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {"priority cannot be set without priorityClassName (refused on apply)"}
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

test_a_running_pod[name] if {
	some name, [fields, want] in {
		"default class": [{"metadata": {"resourceVersion": "7"}, "spec": {"priority": 10}}, []],
		"at a webhook": [{"metadata": {"uid": "a"}, "spec": {"priority": 10}}, []],
	}
	found := rule.findings with input as fixture.pod_with(fields)
	fixture.ends(found) == want
}
