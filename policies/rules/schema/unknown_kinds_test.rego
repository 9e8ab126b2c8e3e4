package fleetvet.rules.schema.unknown_kinds_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.unknown_kinds as rule

typed(api_version, kind) := fixture.widget({"apiVersion": api_version, "kind": kind})

test_wrong_api_version[api_version] if {
	some api_version in [
		"agones.dev/v1beta1", "stable.agones.dev/v1alpha1", "autoscaling.agones.dev/v1",
		"agones.dev", "agones.io/v1", "agnoes.dev/v1", "apps/v1", "v1",
	]
	found := rule.findings with input as typed(api_version, "Fleet")
	found == {{
		"path": ["apiVersion"],
		"msg": sprintf(`apiVersion %q has no Fleet; did you mean "agones.dev/v1"? (refused on apply)`, [api_version]),
	}}
}

test_wrong_kind[kind] if {
	some kind, hint in {
		"FleetAutoScaler": `; did you mean "FleetAutoscaler"?`,
		"GameServers": `; did you mean "GameServer"?`,
		"GameServerSets": `; did you mean "GameServerSet"?`,
		"Lobby": "",
	}
	found := rule.findings with input as typed("agones.dev/v1", kind)
	fixture.messages(found) == {sprintf("Agones has no kind %q%s (refused on apply)", [kind, hint])}
}

test_accepted[api_version] if {
	some api_version, kind in {
		"agones.dev/v1": "FleetList",
		"game.kruise.io/v1alpha1": "GameServerSet",
		"agones.example.com/v1": "Fleet",
		"example.com/v1": "Widget",
	}
	rule.findings == set() with input as typed(api_version, kind)
}
