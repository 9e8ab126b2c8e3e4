package fleetvet.rules.kudo.versions_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.versions as rule

operator(fields) := {"object": fields, "source": {"role": "kudo-operator"}}

test_versions[name] if {
	some name, [fields, want] in {
		"short": [{"appVersion": "v1.2"}, 0],
		"four numbers": [{"appVersion": "1.2.3.4"}, 1],
		"a build": [{"operatorVersion": "1.0.0+b7"}, 1],
		"a build that names nothing": [{"kudoVersion": "1.0.0+b7"}, 0],
		"empty": [{"kubernetesVersion": ""}, 1],
		"capitals": [{"name": "Lobby"}, 1],
	}
	sound := {"name": "lobby", "operatorVersion": "0.1.0", "kubernetesVersion": "1.34.0"}
	found := rule.findings with input as operator(object.union(sound, fields))
	count(fixture.messages(found)) == want
}
