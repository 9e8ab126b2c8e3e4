package fleetvet.rules.workload.blocked_rollout_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.blocked_rollout as rule

serving(port) := {"containers": [fixture.container({"ports": [object.union({"containerPort": 7777}, port)]})]}

test_deployments[name] if {
	bound := object.union(serving({"hostPort": 7777}), {"nodeSelector": {"kubernetes.io/hostname": "edge"}})
	some name, [pod, spec, want] in {
		"bound to a node": [bound, {}, 1],
		"by name, on its network": [object.union(serving({}), {"nodeName": "edge", "hostNetwork": true}), {}, 1],
		"free to move": [serving({"hostPort": 7777}), {}, 0],
		"no host port": [object.union(serving({}), {"nodeName": "edge"}), {}, 0],
		"recreated": [bound, {"strategy": {"type": "Recreate"}}, 0],
		"one may stop": [bound, {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}, 0],
		"none may stop": [bound, {"strategy": {"rollingUpdate": {"maxUnavailable": 0}}}, 1],
		"no surge": [bound, {"strategy": {"rollingUpdate": {"maxSurge": 0}}}, 0],
	}
	count(rule.findings) == want with input as fixture.changed(fixture.deployment(pod), {"spec": spec})
}

test_daemon_sets[surge] if {
	some surge, want in {1: 1, "10%": 1, 0: 0}
	fields := {"kind": "DaemonSet", "spec": {"updateStrategy": {"rollingUpdate": {"maxSurge": surge}}}}
	count(rule.findings) == want with input as fixture.changed(fixture.deployment(serving({"hostPort": 7777})), fields)
}
