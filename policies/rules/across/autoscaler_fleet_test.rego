package fleetvet.rules.across.autoscaler_fleet_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.autoscaler_fleet as rule

repository(files) := fixture.repository("autoscaler_fleet", files)

together(documents) := repository({"all.yaml": documents})

fleet := fixture.fleet({})

autoscaler := fixture.autoscaler(fixture.buffer_policy({}))

test_misspelt if {
	found := rule.findings with input as together([fixture.renamed(fleet, "arenas"), autoscaler])
	found == {{
		"object": 1,
		"path": ["spec", "fleetName"],
		"msg": `Fleet "arena" is not among the files checked; did you mean "arenas"? (admitted, but nothing is scaled)`,
	}}
}

test_other_namespace if {
	documents := [fixture.in_namespace(fleet, "eu"), fixture.in_namespace(autoscaler, "us")]
	found := rule.findings with input as together(documents)
	fixture.messages(found) == {`Fleet "arena" is in the namespace "eu", not in "us" (admitted, but nothing is scaled)`}
}

test_silent[name] if {
	other := fixture.renamed(fleet, "other")
	some name, files in {
		"no Fleet given": {"a.yaml": [autoscaler]},
		"a folder for each kind": {"fleets/a.yaml": [fleet], "autoscalers/a.yaml": [autoscaler]},
		"the Fleet has no namespace": {"a.yaml": [fleet, fixture.in_namespace(autoscaler, "eu")]},
		"the autoscaler has none": {"a.yaml": [fixture.in_namespace(fleet, "eu"), autoscaler]},
		"only another's Fleets": {"a.yaml": [fixture.in_namespace(other, "eu"), fixture.in_namespace(autoscaler, "us")]},
		"a patch of a remote Fleet": {"a.yaml": [other, fixture.as_patch(fleet), autoscaler]},
		"only a patch of a Fleet": {"a.yaml": [fixture.as_patch(other), autoscaler]},
		"a patch may change the name": {"base/a.yaml": [other, autoscaler], "eu/a.yaml": [fixture.as_patch(autoscaler)]},
	}
	rule.findings == set() with input as repository(files)
}
