package fleetvet.rules.kustomize.build_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.build as rule

test_gives_the_entry_and_the_reason if {
	source := {"failure": {"of": "kustomization", "reason": "no file", "path": ["resources", 1]}}
	found := rule.findings with input as {"source": source}
	found == {{"path": ["resources", 1], "msg": "kustomize cannot build this: no file"}}
}

test_leaves_other_failures if {
	rule.findings == set() with input as fixture.render_failure("chart")
}
