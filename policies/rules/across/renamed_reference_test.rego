package fleetvet.rules.across.renamed_reference_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.renamed_reference as rule

together(documents) := fixture.repository("renamed_reference", {"all.yaml": documents})

loose_fleet := fixture.renamed(
	fixture.fleet_with_container({"envFrom": [{"configMapRef": {"name": "rules"}}]}),
	"eu-arena",
)

fleet := fixture.built(loose_fleet, "eu")

config_map(name, scope) := fixture.built(fixture.core("ConfigMap", name, {}), scope)

test_renamed[name] if {
	some name in ["rules-5k2f8hmc9b", "eu-rules", "eu-rules-5k2f8hmc9b"]
	[finding] := sort(rule.findings) with input as together([fleet, config_map(name, "eu")])
	contains(finding.msg, sprintf(`"rules" is renamed to %q`, [name]))
	finding.via[0].object == 1
}

test_silent[name] if {
	some name, documents in {
		"the name exists too": [fleet, config_map("eu-rules", "eu"), config_map("rules", "eu")],
		"another build": [fleet, config_map("eu-rules", "us")],
		"a prefix that the Fleet lacks": [fleet, config_map("chat-rules", "eu")],
		"a word, and no hash": [fleet, config_map("rules-production", "eu")],
		"another kind": [fleet, fixture.built(fixture.core("Secret", "eu-rules", {}), "eu")],
		"loose files": [loose_fleet, fixture.core("ConfigMap", "eu-rules", {})],
	}
	rule.findings == set() with input as together(documents)
}

test_a_service_of_another_build[name] if {
	spec := {"routes": [{"services": [{"name": "lobby", "namespace": "games"}]}]}
	route := fixture.built(fixture.renamed(fixture.widget({"kind": "IngressRoute", "spec": spec}), "eu-routes"), "a")
	some name, want in {"eu-lobby": 1, "lobby": 0, "us-lobby": 0, "lobby-headless": 0}
	service := fixture.built(fixture.in_namespace(fixture.renamed(fixture.service({"ports": []}), name), "games"), "lobby")
	count(rule.findings) == want with input as fixture.repository("renamed_reference", {"all": [route, service]})
}
