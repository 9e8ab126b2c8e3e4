package fleetvet.rules.references.budget_selector_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.budget_selector as rule

budget(labels) := fixture.named({
	"apiVersion": "policy/v1",
	"kind": "PodDisruptionBudget",
	"spec": {"maxUnavailable": 1, "selector": {"matchLabels": labels}},
})

test_selectors[name] if {
	some name, [labels, others, want] in {
		"its Pods": [{"app": "arena"}, [], []],
		"a slip": [{"app": "arenas"}, [], [`have "app=arena", not "app=arenas"`]],
		"one label too many": [{"app": "arena", "tier": "front"}, [], [`all its labels but "tier=front"`]],
		"the only workload": [{"app": "lobby"}, [], [`have "app=arena", not "app=lobby"`]],
		"an operator's Pods": [{"app": "lobby"}, [fixture.widget({})], []],
	}
	built := [fixture.built(one, "eu") | some one in array.concat([budget(labels), fixture.workload({})], others)]
	given := fixture.surrounded(fixture.repository("references/budget_selector", {"eu": built}), {"whole_build": true})
	found := rule.findings with input as given
	fixture.says(found, want)
}
