package fleetvet.rules.kustomize.copied_patch_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.copied_patch as rule

test_names_both_overlays if {
	build := {"copied": {"field": "data.saves", "own": "us", "sibling": "eu"}}
	found := rule.findings with input as fixture.with_source(fixture.widget({}), {"build": build})
	fixture.says(found, [`data.saves names the overlay "eu", though this is "us"`])
}
