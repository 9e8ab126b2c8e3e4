package fleetvet.rules.pod.feature_gates_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.feature_gates as rule

comparing := {"tolerations": [{"key": "tier", "operator": "Gt", "value": "1"}]}

compares := {"TaintTolerationComparisonOperators": true}

restarting := fixture.pod_with_container({"restartPolicyRules": [{"action": "RestartAllContainers"}]})

cloning := fixture.pod_with_volume({"gitRepo": {"repository": "https://git.example/maps.git"}})

recreating := fixture.built_in("StatefulSet", {"spec": {"updateStrategy": {"type": "Recreate"}}})

test_boundaries[name] if {
	some name, [envelope, minor, gates, want] in {
		"Gt": [fixture.pod(comparing), 37, {}, ["operator"]],
		"Gt, switched on": [fixture.pod(comparing), 35, compares, []],
		"Gt, not in Agones' CRD": [fixture.fleet_with_pod_spec(comparing), 35, compares, ["operator"]],
		"Gt, in Agones' CRD": [fixture.on_agones(fixture.fleet_with_pod_spec(comparing), 60), 35, compares, []],
		"RestartAllContainers, too early": [restarting, 35, {}, ["action"]],
		"RestartAllContainers": [restarting, 36, {}, []],
		"RestartAllContainers, dropped with its rule": [restarting, 34, {}, []],
		"gitRepo": [cloning, 32, {}, []],
		"gitRepo, too late": [cloning, 33, {}, ["gitRepo"]],
		"gitRepo, switched on": [cloning, 35, {"GitRepoVolumeDriver": true}, []],
		"gitRepo, locked": [cloning, 36, {"GitRepoVolumeDriver": true}, ["gitRepo"]],
		"Recreate": [recreating, 37, {}, ["type"]],
		"Recreate, switched on": [recreating, 37, {"StatefulSetRecreateStrategy": true}, []],
	}
	found := rule.findings with input as fixture.with_kubernetes_gates(fixture.on_kubernetes(envelope, minor), gates)
	fixture.last_steps(found) == want
}
