package fleetvet.rules.across.sdk_account_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.sdk_account as rule

together(documents) := fixture.repository("sdk_account", {"all.yaml": documents})

account(name, namespace) := fixture.in_namespace(fixture.core("ServiceAccount", name, {}), namespace)

controller := account("agones-controller", "agones-system")

sdk := account("agones-sdk", "default")

fleet(pod) := fixture.in_namespace(fixture.fleet_with_pod_spec(pod), "games")

test_not_prepared if {
	found := rule.findings with input as together([fleet({}), controller, sdk])
	fixture.places(found) == {["metadata", "namespace"]}
}

test_a_game_server_by_itself if {
	server := fixture.in_namespace(fixture.game_server({}), "games")
	found := rule.findings with input as together([server, controller, sdk])
	fixture.says(found, ["the GameServer is admitted"])
}

test_silent[name] if {
	some name, documents in {
		"prepared": [fleet({}), controller, sdk, account("agones-sdk", "games")],
		"an account of its own": [fleet({"serviceAccountName": "game"}), controller, sdk],
		"installed from elsewhere": [fleet({}), sdk],
		"no namespace": [fixture.fleet({}), controller, sdk],
	}
	rule.findings == set() with input as together(documents)
}

installed(documents) := object.union(
	together([fixture.with_settings(document, listed) | some document in documents]),
	{"settings": listed},
)

listed := {"agones": {"sdkNamespaces": ["lobby"]}}

test_by_the_values_of_the_install[name] if {
	some name, [documents, want] in {
		"not listed": [[fleet({})], 1],
		"a GameServer": [[fixture.in_namespace(fixture.game_server({}), "games")], 1],
		"listed": [[fixture.in_namespace(fleet({}), "lobby")], 0],
		"made by hand": [[fleet({}), account("agones-sdk", "games")], 0],
		"in the cluster": [[fixture.with_source(fleet({}), {"namespace": {"holds_sdk_account": true}})], 0],
		"an account of its own": [[fleet({"serviceAccountName": "game"})], 0],
	}
	count(rule.findings) == want with input as installed(documents)
}
