package fleetvet.rules.allocation.ignored_selectors_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.allocation.ignored_selectors as rule

older := {"required": {"matchLabels": {"a": "b"}}, "preferred": [{}]}

test_older_forms_beside_selectors if {
	found := rule.findings with input as fixture.allocation(object.union(older, {"selectors": [{}]}))
	fixture.messages(found) == {
		"required is given beside selectors (ignored)",
		"preferred is given beside selectors (ignored)",
	}
}

test_older_forms_alone if {
	rule.findings == set() with input as fixture.allocation(object.union(older, {"selectors": []}))
}

test_players if {
	allocation := fixture.allocation({"selectors": [{"players": {"maxAvailable": 4}}]})
	found := rule.findings with input as allocation
	fixture.messages(found) == {"players needs the feature gate PlayerAllocationFilter, which is off (ignored)"}
	rule.findings == set() with input as fixture.with_gates(allocation, {"PlayerAllocationFilter": true})
}

test_players_after_its_removal if {
	allocation := fixture.on_agones(fixture.allocation({"selectors": [{"players": {"maxAvailable": 4}}]}), 59)
	found := rule.findings with input as allocation
	fixture.messages(found) == {"players was removed in Agones 1.59 (ignored)"}
}
