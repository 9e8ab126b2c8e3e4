package fleetvet.rules.allocation.selector_bounds_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.allocation.selector_bounds as rule

selecting(selector) := fixture.allocation({"selectors": [selector]})

test_wording if {
	found := rule.findings with input as selecting({"counters": {"a": {"minCount": 2, "maxCount": 1}}})
	found == {{
		"path": ["spec", "selectors", 0, "counters", "a", "maxCount"],
		"msg": "maxCount 1 is below minCount 2 (refused on apply)",
	}}
}

test_lists[maximum] if {
	some maximum, want in {0: 0, 1: 1, 2: 0}
	count(rule.findings) == want with input as selecting({"lists": {"a": {"minAvailable": 2, "maxAvailable": maximum}}})
}

test_players_only_with_the_gate_on[name] if {
	some name, players in {"no maximum": {"minAvailable": 1}, "negative": {"minAvailable": -1}}
	allocation := selecting({"players": players})
	rule.findings == set() with input as allocation
	count(rule.findings) == 1 with input as fixture.with_gates(allocation, {"PlayerAllocationFilter": true})
}
