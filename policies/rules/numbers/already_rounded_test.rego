package fleetvet.rules.numbers.already_rounded_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.numbers.already_rounded as rule

with_capacity(capacity) := fixture.fleet_with_game_server_spec({"counters": {"a": {"capacity": capacity}}})

annotated(base, annotation) := object.union(base, {"object": {"metadata": {"annotations": {key: annotation}}}}) if {
	key := "kubectl.kubernetes.io/last-applied-configuration"
}

applied(written, arrived) := annotated(with_capacity(arrived), json.marshal(with_capacity(written).object))

test_gives_both_numbers if {
	path := fixture.in_game_server(["counters", "a", "capacity"])
	found := rule.findings with input as applied(8611686018427387904, 8611686018427388000)
	found == {{
		"path": path,
		"covers": [path],
		"msg": concat(" ", [
			"capacity was applied as 8611686018427387904 but arrived as 8611686018427388000",
			"(rounded in a float64 on the way)",
		]),
	}}
}

test_only_rounding_counts[name] if {
	some name, [written, arrived, want] in {
		"the first integer that rounds": [9007199254740993, 9007199254740992, 1],
		"below zero": [-9007199254740993, -9007199254740992, 1],
		"arrived exact": [8611686018427387904, 8611686018427387904, 0],
		"written round": [8611686018427388000, 8611686018427388000, 0],
		"edited to a small number": [8611686018427387904, 100, 0],
		"edited to another large one": [8611686018427387904, 8611686018427387905, 0],
		"edited from a small one": [100, 8611686018427388000, 0],
		"applied as a string": ["8611686018427387904", 8611686018427388000, 0],
		"applied as a fraction": [1.5, 8611686018427388000, 0],
	}
	found := rule.findings with input as applied(written, arrived)
	count(found) == want
}

test_inside_a_list if {
	written := fixture.widget({"spec": {"ids": [1, 9007199254740993]}})
	arrived := fixture.widget({"spec": {"ids": [1, 9007199254740992]}})
	found := rule.findings with input as annotated(arrived, json.marshal(written.object))
	fixture.places(found) == {["spec", "ids", 1]}
}

test_an_annotation_of_any_content_is_harmless[annotation] if {
	some annotation in ["", "{", "[]", "7", `{"spec": 1}`]
	rule.findings == set() with input as annotated(with_capacity(8611686018427388000), annotation)
}
