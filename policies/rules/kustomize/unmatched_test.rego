package fleetvet.rules.kustomize.unmatched_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.unmatched as rule

test_reports_what_has_a_name if {
	kustomization := {
		"patches": [{"target": {"kind": "Fleet", "name": "arenas"}}, {"target": {"kind": "Job"}}],
		"images": [{"name": "arena"}],
	}
	unmatched := [["patches", 0, "target"], ["patches", 1, "target"], ["images", 0, "name"]]
	found := rule.findings with input as {"object": kustomization, "source": {"build": {"unmatched": unmatched}}}
	fixture.messages(found) == {
		`the target Fleet "arenas" matches nothing (the patch is not applied)`,
		`no container has the image "arena" (no image is changed)`,
	}
}
