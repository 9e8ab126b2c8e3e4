package fleetvet.rules.agones.game_container_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.game_container as rule

two := {"spec": {"containers": [fixture.container({}), fixture.container({"name": "metrics"})]}}

with_init(fields) := {"spec": {"initContainers": [fixture.container(object.union({"name": "proxy"}, fields))]}}

test_refused[want] if {
	some want, spec in {
		"container is required when the Pod has several containers": {"template": two},
		`container "gane" is not one of the Pod's containers; did you mean "game"?`: {"container": "gane", "template": two},
		`container "voice" is not in the Pod`: {"ports": [{"container": "voice"}]},
		`container "proxy" is an init container without restartPolicy: Always`: {
			"ports": [{"container": "proxy"}],
			"template": with_init({}),
		},
	}
	found := rule.findings with input as fixture.fleet_with_game_server_spec(spec)
	fixture.messages(found) == {concat(" ", [want, "(refused on apply)"])}
}

test_accepted[name] if {
	some name, spec in {
		"named": {"container": "metrics", "template": two},
		"sole container": {"container": "other"},
		"port of the game": {"ports": [{"container": ""}]},
		"port of a sidecar": {"ports": [{"container": "proxy"}], "template": with_init({"restartPolicy": "Always"})},
	}
	rule.findings == set() with input as fixture.game_server(spec)
}

test_development_server_needs_no_container if {
	rule.findings == set() with input as fixture.with_dev_address(fixture.game_server({"template": two}), "192.0.2.1")
}

test_port_of_a_sidecar[name] if {
	some name, [minor, want] in {
		"too early": [56, ["[0].container"]],
		"allowed": [57, []],
	}
	found := rule.findings with input as fixture.on_agones(fixture.game_server(sidecar_with_port), minor)
	fixture.ends(found) == want
}

sidecar_with_port := {
	"ports": [{"container": "b"}],
	"template": {"spec": {"initContainers": [{"name": "b", "restartPolicy": "Always"}]}},
}
