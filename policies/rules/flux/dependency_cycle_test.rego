package fleetvet.rules.flux.dependency_cycle_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.flux.dependency_cycle as rule

test_graphs[name] if {
	some name, [waits, want] in {
		"a chain": [{"a": ["b"], "b": ["c"], "c": []}, []],
		"a diamond": [{"a": ["b", "c"], "b": ["c"], "c": []}, []],
		"itself": [{"a": ["a"]}, ["waits for itself"]],
		"a ring": [{"a": ["b"], "b": ["c"], "c": ["d"], "d": ["b"]}, [`"c" waits in turn for "b"`]],
	}
	given := [fixture.flux_kustomization(one, {"dependsOn": [{"name": other} | some other in others]}) |
		some one, others in waits
	]
	found := rule.findings with input as fixture.repository("flux/dependency_cycle", {"flux.yaml": given})
	fixture.says(found, want)
}
