package fleetvet.rules.workload.disruption_budget_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.disruption_budget as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"one": ["PodDisruptionBudget", {"spec": {"minAvailable": 1, "maxUnavailable": null}}, []],
	"both": ["PodDisruptionBudget", {"spec": {"minAvailable": 0, "maxUnavailable": 1}}, ["maxUnavailable"]],
}
