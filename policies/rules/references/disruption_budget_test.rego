package fleetvet.rules.references.disruption_budget_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.disruption_budget as rule

together(documents) := fixture.repository("references/disruption_budget", {"all.yaml": documents})

budget(spec) := fixture.named({
	"apiVersion": "policy/v1",
	"kind": "PodDisruptionBudget",
	"spec": object.union({"selector": {"matchLabels": {"app": "arena"}}}, spec),
})

running(replicas) := fixture.workload({"spec": {"replicas": replicas}})

test_budgets[name] if {
	one := budget({"minAvailable": 1})
	others := {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["arena"]}]}
	some name, [documents, want] in {
		"all of one": [[running(1), one], ["selects 1 replica"]],
		"one of two": [[running(2), one], []],
		"of two workloads": [[running(1), fixture.renamed(running(1), "canary"), one], []],
		"scaled up": [[running(1), fixture.scaler({}, {"minReplicas": 2}), one], []],
		"scaled to zero": [[running(0), one], []],
		"rounded up": [[running(2), budget({"minAvailable": "51%"})], ["selects 2 replicas"]],
		"half": [[running(2), budget({"minAvailable": "50%"})], []],
		"none unavailable": [[running(9), budget({"maxUnavailable": 0})], ["maxUnavailable 0"]],
		"not selected": [[running(1), budget({"minAvailable": 1, "selector": others})], []],
		"game servers": [[fixture.fleet_with_pod_metadata({"labels": {"app": "arena"}}), budget({"maxUnavailable": 0})], []],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
