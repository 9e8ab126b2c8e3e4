package fleetvet.rules.pod.agones_clashes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.agones_clashes as rule

on_token := {"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}

test_wording if {
	fields := {"initContainers": [{"name": "agones-gameserver-sidecar"}]}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.messages(found) == {concat(" ", [
		`name "agones-gameserver-sidecar" is that of Agones' own sidecar`,
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"name of the sidecar": [{"initContainers": [{"name": "agones-gameserver-sidecar"}]}, ["[0].name"]],
		"volume named empty": [{"volumes": [{"name": "empty"}]}, ["[0].name"]],
		"own account": [{"serviceAccountName": "a", "volumes": [{"name": "empty"}]}, []],
		"mount on the token": [
			{"containers": [{"name": "a", "volumeMounts": [on_token]}]},
			["[0].mountPath"],
		],
		"in another container": [
			{"initContainers": [{"name": "a", "volumeMounts": [on_token]}]},
			[],
		],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.ends(found) == want
}

test_owners_a_controller if {
	fields := {"ownerReferences": [{"controller": true}]}
	found := rule.findings with input as fixture.fleet_with_pod_metadata(fields)
	fixture.ends(found) == ["[0].controller"]
}

test_outside_agones_same_names if {
	fields := {"containers": [{"name": "agones-gameserver-sidecar"}], "volumes": [{"name": "empty"}]}
	found := rule.findings with input as fixture.pod(fields)
	found == set()
}
