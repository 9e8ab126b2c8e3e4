package fleetvet.rules.kustomize.rounded_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.rounded as rule

source := {"role": "object", "build": {"rounded": [{"path": ["spec", "max"], "written": "93", "built": "92"}]}}

test_gives_both_numbers if {
	found := rule.findings with input as {"object": {"apiVersion": "a.example/v1", "kind": "Ladder"}, "source": source}
	fixture.messages(found) == {"max 93 is built as 92 (a JSON patch makes kustomize round every number of its target)"}
}

test_leaves_the_bounds_of_a_schema if {
	crd := {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
	rule.findings == set() with input as {"object": crd, "source": source}
}
