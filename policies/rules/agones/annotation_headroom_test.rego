package fleetvet.rules.agones.annotation_headroom_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.annotation_headroom as rule

of_size(bytes) := {"annotations": {"a": fixture.letters(bytes - 1)}}

test_limits_in_a_template[name] if {
	some name, [bytes, want] in {
		"room": [262116, 0],
		"a byte short": [262117, 1],
		"at the limit": [262144, 1],
		"too large by itself": [262145, 0],
	}
	count(rule.findings) == want with input as fixture.fleet({"spec": {"template": {"metadata": of_size(bytes)}}})
}

test_a_pod_needs_more_room if {
	found := rule.findings with input as fixture.fleet_with_pod_metadata(of_size(262100))
	fixture.messages(found) == {concat(" ", [
		"the annotations fit in 256 KiB, but not with those that Agones adds",
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_agones_adds_none_to_a_set if {
	count(rule.findings) == 1 with input as fixture.fleet({"metadata": of_size(262144)})
	rule.findings == set() with input as fixture.game_server_set({"metadata": of_size(262144)})
}
