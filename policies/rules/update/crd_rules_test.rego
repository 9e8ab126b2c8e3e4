package fleetvet.rules.update.crd_rules_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.update.crd_rules as rule

moved := fixture.with_source(fixture.widget({"spec": {"region": "us"}}), {"schema": {"transition": [{
	"path": ["spec", "region"],
	"detail": "it stays",
}]}})

test_message if {
	found := rule.findings with input as moved
	fixture.messages(found) == {"the change to region breaks a rule of its CRD: it stays (the update is refused)"}
}

test_a_recreated_object if {
	rule.findings == set() with input as fixture.with_annotations(moved, {"kustomize.toolkit.fluxcd.io/force": "enabled"})
}
