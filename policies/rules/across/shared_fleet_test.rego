package fleetvet.rules.across.shared_fleet_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.shared_fleet as rule

repository(files) := fixture.repository("shared_fleet", files)

together(documents) := repository({"all.yaml": documents})

fleet := fixture.fleet({})

first := fixture.autoscaler(fixture.buffer_policy({}))

second := fixture.renamed(first, "weekend")

test_points_at_the_second if {
	found := rule.findings with input as together([first, second])
	found == {{
		"object": 1,
		"path": ["spec", "fleetName"],
		"msg": `the autoscaler "arena" also scales Fleet "arena" (admitted, but each undoes the other)`,
	}}
}

test_cases[name] if {
	some name, [files, want] in {
		"one folder": [{"fleets/a.yaml": [fleet], "scalers/a.yaml": [first], "scalers/b.yaml": [second]}, 1],
		"one beside the Fleet": [{"base/a.yaml": [fleet, first], "eu/a.yaml": [second]}, 1],
		"the same object twice": [{"a.yaml": [first], "b.yaml": [first]}, 0],
		"a folder for each environment": [{"eu/a.yaml": [fleet, first], "us/a.yaml": [fleet, second]}, 0],
		"a file for each environment": [{"eu.yaml": [fleet, first], "us.yaml": [fleet, second]}, 0],
		"overlays of one base": [{"base/a.yaml": [fleet], "eu/a.yaml": [first], "us/a.yaml": [second]}, 0],
		"two namespaces": [{"a.yaml": [fixture.in_namespace(first, "eu"), fixture.in_namespace(second, "us")]}, 0],
	}
	count(rule.findings) == want with input as repository(files)
}
