package fleetvet.rules.metadata.annotations_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.annotations as rule

test_points_at_the_key if {
	found := rule.findings with input as fixture.fleet({"metadata": {"annotations": {"a/b/c": "x"}}})
	found == {{
		"path": ["metadata", "annotations", "a/b/c"],
		"key": true,
		"msg": `annotation key "a/b/c" has more than one "/" (refused on apply)`,
	}}
}

test_limits[name] if {
	some name, [key, length, want] in {
		"key of 63": [fixture.letters(63), 64, 0],
		"key of 64": [fixture.letters(64), 1, 1],
		"upper-case prefix": ["Example.com/a", 1, 0],
		"total at the limit": ["a", 262143, 0],
		"total one over": ["a", 262144, 1],
	}
	found := rule.findings with input as fixture.widget({"metadata": {"annotations": {key: fixture.letters(length)}}})
	count(found) == want
}

test_total_points_at_the_map if {
	found := rule.findings with input as fixture.widget({"metadata": {"annotations": {"a": fixture.letters(262144)}}})
	fixture.places(found) == {["metadata", "annotations"]}
}
