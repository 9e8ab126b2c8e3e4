package fleetvet.rules.metadata.labels_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.labels as rule

test_points_at_the_key_in_the_pod_template if {
	found := rule.findings with input as fixture.fleet_with_pod_metadata({"labels": {"build": "1.4.0+eu", "tier": "gold"}})
	found == {{
		"path": fixture.in_game_server(["template", "metadata", "labels", "build"]),
		"msg": `label value "1.4.0+eu" contains "+"; use only letters, digits, "-", "_" and "." (refused on apply)`,
	}}
}

test_limits[name] if {
	some name, [key, value, want] in {
		"empty value": ["a", "", 0],
		"value of 63": ["a", fixture.letters(63), 0],
		"value of 64": ["a", fixture.letters(64), 1],
		"name of 63": [fixture.letters(63), "a", 0],
		"name of 64": [fixture.letters(64), "a", 1],
		"prefix of 253": [concat("/", [fixture.letters(253), "a"]), "a", 0],
		"prefix of 254": [concat("/", [fixture.letters(254), "a"]), "a", 1],
		"upper-case prefix": ["Example.com/a", "a", 1],
	}
	found := rule.findings with input as fixture.fleet_with_pod_metadata({"labels": {key: value}})
	count(found) == want
}

test_every_depth if {
	bad := {"metadata": {"labels": {"a": "-"}}}
	fleet := fixture.fleet(object.union(bad, {"spec": {"template": object.union(bad, {"spec": {"template": bad}})}}))
	found := rule.findings with input as fleet
	fixture.places(found) == {
		["metadata", "labels", "a"],
		["spec", "template", "metadata", "labels", "a"],
		fixture.in_game_server(["template", "metadata", "labels", "a"]),
	}
}

test_a_node_selector_fails_later if {
	found := rule.findings with input as fixture.fleet_with_pod_spec({"nodeSelector": {"pool": "-"}})
	fixture.messages(found) == {concat(" ", [
		`label value "-" must begin and end with a letter or a digit`,
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_job_template_is_not_validated_on_apply if {
	job := {"metadata": {"labels": {"a": "b c"}}}
	found := rule.findings with input as fixture.built_in("CronJob", {"spec": {"jobTemplate": job}})
	found == set()
}
