package fleetvet.lib.outcome_test

import data.fleetvet.lib.fixture
import data.fleetvet.lib.outcome

overflow := ["spec", "allocationOverflow", "labels", "a"]

policy_selector := ["spec", "multiClusterSetting", "policySelector", "matchLabels", "a"]

multi_cluster(enabled) := fixture.allocation({"multiClusterSetting": {"enabled": enabled}})

badly_named := {"template": {"spec": {"containers": [fixture.container({"name": "Game"})]}}}

test_refused_on_apply[name] if {
	some name, [document, path] in {
		"a Fleet's overflow": [fixture.fleet({}), overflow],
		"Pod labels": [fixture.fleet({}), fixture.in_game_server(["template", "metadata", "labels", "a"])],
		"no containers": [fixture.fleet({}), fixture.in_pod(["containers"])],
		"a GameServer's only container": [
			fixture.game_server(badly_named),
			["spec", "template", "spec", "containers", 0, "name"],
		],
		"a plain Pod": [fixture.pod({}), ["spec", "hostname"]],
	}
	outcome.invalid(path, "bad").msg == "bad (refused on apply)" with input as document
}

test_fails_later[want] if {
	some want, [document, path] in {
		"its Pod is refused": [fixture.fleet({}), fixture.in_game_server(["template", "metadata", "finalizers", 0])],
		"its GameServer is refused": [fixture.game_server_set({}), ["spec", "template", "metadata", "finalizers", 0]],
		"each of its GameServers is refused": [
			fixture.fleet_with_game_server_spec(badly_named),
			fixture.in_container(["name"]),
		],
		"the update that marks its overflowing GameServers is refused": [fixture.game_server_set({}), overflow],
		"each allocation returns an error": [multi_cluster(true), policy_selector],
	}
	endswith(outcome.of_invalid(path), want) with input as document
}

test_nothing_reads[name] if {
	some name, [document, path] in {
		"an allocation's own labels": [fixture.allocation({}), ["metadata", "labels", "a"]],
		"a selector that is switched off": [multi_cluster(false), policy_selector],
		"a development server's Pod": [
			fixture.with_dev_address(fixture.game_server({}), "192.0.2.1"),
			["spec", "template", "spec", "hostname"],
		],
	}
	not outcome.invalid(path, "bad") with input as document
}
