package fleetvet.rules.yaml.redundant_keys_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.yaml.duplicate_keys
import data.fleetvet.rules.yaml.redundant_keys as rule

test_wording if {
	found := rule.findings with input as twice({"rendered": true}, true)
	fixture.messages(found) == {concat(" ", [
		`key "spec" is given twice with the same value`,
		"(nothing is lost, but strict readers such as kustomize refuse it)",
	])}
}

test_a_warning_or_an_error[name] if {
	some name, [document, warnings] in {
		"rendered, one value": [twice({"rendered": true}, true), 1],
		"rendered, two values": [twice({"rendered": true}, false), 0],
		"a chart's values": [twice({"role": "helm-values"}, true), 1],
		"a plain file": [twice({}, true), 0],
	}
	count(rule.findings) == warnings with input as document
	count(duplicate_keys.findings) == 1 - warnings with input as document
}

twice(source, same) := fixture.with_source(
	fixture.fleet({}),
	object.union(source, {"duplicates": [{"path": ["spec"], "line": 6, "same": same}]}),
)
