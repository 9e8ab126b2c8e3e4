package fleetvet.rules.allocation.feature_gates_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.allocation.feature_gates as rule

allocation := fixture.allocation({"priorities": [], "required": {"lists": {}}})

test_gate_off if {
	found := rule.findings with input as fixture.with_gates(allocation, {"CountsAndLists": false})
	fixture.places(found) == {["spec", "priorities"], ["spec", "required", "lists"]}
}

test_on_by_default if {
	rule.findings == set() with input as allocation
}
