package fleetvet.rules.kustomize.replaced_map_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.replaced_map as rule

test_names_the_lost_keys if {
	build := {"overwritten": [{"path": ["data"], "lost": ["map", "mode"]}]}
	found := rule.findings with input as fixture.with_source(fixture.widget({}), {"build": build})
	fixture.says(found, ["all of data, which loses map, mode"])
}
