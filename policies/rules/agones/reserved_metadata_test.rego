package fleetvet.rules.agones.reserved_metadata_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.reserved_metadata as rule

with_template(metadata) := fixture.fleet({"spec": {"template": {"metadata": metadata}}})

test_wording if {
	found := rule.findings with input as with_template({"labels": {"agones.dev/fleet": "other"}})
	found == {{
		"path": ["spec", "template", "metadata", "labels", "agones.dev/fleet"],
		"msg": "Agones sets the label agones.dev/fleet itself (overwritten on the GameServer)",
	}}
}

test_passthrough_assignment if {
	key := "agones.dev/container-passthrough-port-assignment"
	fields := {"ports": [{"portPolicy": "Passthrough"}], "template": {"metadata": {"annotations": {key: "{}"}}}}
	found := rule.findings with input as fixture.game_server(fields)
	count(found) == 1
}

test_sdk_version if {
	found := rule.findings with input as with_template({"annotations": {"agones.dev/sdk-version": "1"}})
	fixture.ends(found) == ["annotations[agones.dev/sdk-version]"]
}

test_pod_keys[key] if {
	some key, map in {
		"agones.dev/role": "labels",
		"agones.dev/gameserver": "labels",
		"agones.dev/container": "annotations",
		"agones.dev/sdk-version": "annotations",
	}
	found := rule.findings with input as fixture.fleet_with_pod_metadata({map: {key: "x"}})
	fixture.places(found) == {fixture.in_game_server(["template", "metadata", map, key])}
}

test_accepted[name] if {
	some name, document in {
		"the Fleet's name": with_template({"labels": {"agones.dev/fleet": "arena"}}),
		"the same role": fixture.fleet_with_pod_metadata({"labels": {"agones.dev/role": "gameserver"}}),
		"the same container": fixture.fleet_with_pod_metadata({"annotations": {"agones.dev/container": "game"}}),
		"set only if absent": fixture.fleet_with_pod_metadata({"labels": {"agones.dev/safe-to-evict": "true"}}),
		"not set on Pods": fixture.fleet_with_pod_metadata({"labels": {"agones.dev/fleet": "other"}}),
	}
	rule.findings == set() with input as document
}

test_an_exported_fleet_has_the_version if {
	fleet := fixture.fleet({"metadata": {"annotations": {"agones.dev/sdk-version": "1.57.0"}}})
	count(rule.findings) == 1 with input as fleet
	rule.findings == set() with input as fixture.as_exported(fleet)
	rule.findings == set() with input as fixture.changed(fleet, {"metadata": {"uid": "1"}})
}
