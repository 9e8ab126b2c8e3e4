package fleetvet.rules.agones.priority_keys_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.priority_keys as rule

with_priority(type, key) := fixture.fleet({"spec": {
	"priorities": [{"type": type, "key": key}],
	"template": {"spec": {"counters": {"rooms": {}}}},
}})

test_warns[want] if {
	some want, document in {
		`key "room" is not among the template's counters; did you mean "rooms"?`: with_priority("Counter", "room"),
		`key "rooms" is not among the template's lists`: with_priority("List", "rooms"),
	}
	found := rule.findings with input as document
	fixture.messages(found) == {concat(" ", [want, "(the priority has no effect)"])}
}

test_declared if {
	rule.findings == set() with input as with_priority("Counter", "rooms")
}
