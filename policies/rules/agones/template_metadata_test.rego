package fleetvet.rules.agones.template_metadata_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.template_metadata as rule

with_metadata(metadata) := fixture.fleet({"spec": {"template": {"metadata": metadata}}})

owner := {"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": "1"}

test_second_controller if {
	found := rule.findings with input as with_metadata({"ownerReferences": [object.union(owner, {"controller": true})]})
	fixture.messages(found) == {concat(" ", [
		"the Fleet is the controller, and there can be no second",
		"(the Fleet is admitted, then its GameServerSet is refused)",
	])}
}

test_cases[name] if {
	some name, [metadata, want] in {
		"finalizer with a space": [{"finalizers": ["a b"]}, 1],
		"finalizer without a prefix": [{"finalizers": ["cleanup"]}, 0],
		"plain owner": [{"ownerReferences": [owner]}, 0],
		"owner without a uid": [{"ownerReferences": [object.remove(owner, ["uid"])]}, 1],
	}
	count(rule.findings) == want with input as with_metadata(metadata)
}
