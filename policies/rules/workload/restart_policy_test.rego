package fleetvet.rules.workload.restart_policy_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.restart_policy as rule

test_wording if {
	fields := {"spec": {"template": {"spec": {"restartPolicy": "Never"}}}}
	found := rule.findings with input as fixture.workload(fields)
	fixture.messages(found) == {"restartPolicy of a Deployment must be Always (refused on apply)"}
}

test_a_failure_policy if {
	spec := {"podFailurePolicy": {"rules": []}, "template": {"spec": {"restartPolicy": "OnFailure"}}}
	found := rule.findings with input as fixture.workload({"apiVersion": "batch/v1", "kind": "Job", "spec": spec})
	fixture.ends(found) == ["spec.restartPolicy"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"Deployment that stops": [
			{"spec": {"template": {"spec": {"restartPolicy": "Never"}}}},
			["spec.restartPolicy"],
		],
		"Deployment with a deadline": [
			{"spec": {"template": {"spec": {"activeDeadlineSeconds": 1}}}},
			["spec.activeDeadlineSeconds"],
		],
		"Job without a policy": [{"apiVersion": "batch/v1", "kind": "Job"}, ["spec.restartPolicy"]],
		"Job": [
			{
				"apiVersion": "batch/v1",
				"kind": "Job",
				"spec": {"template": {"spec": {"restartPolicy": "Never"}}},
			},
			[],
		],
	}
	found := rule.findings with input as fixture.workload(fields)
	fixture.ends(found) == want
}
