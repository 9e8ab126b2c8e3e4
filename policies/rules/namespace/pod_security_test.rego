package fleetvet.rules.namespace.pod_security_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.namespace.pod_security as rule

hardened := {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}

pod(context) := {
	"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
	"containers": [fixture.container({"securityContext": object.union(hardened, context)})],
}

test_baseline[name] if {
	some name, [fields, want] in {
		"plain": [{}, []],
		"the host's network": [{"hostNetwork": true, "hostPID": false}, ["spec.hostNetwork"]],
		"a host path": [{"volumes": [{"name": "a"}, {"name": "b", "hostPath": {"path": "/"}}]}, ["volumes[1]"]],
		"a host port": [{"containers": [{"ports": [{"containerPort": 1}, {"hostPort": 2}]}]}, ["[1].hostPort"]],
		"an init container": [
			{"initContainers": [{"securityContext": {"privileged": true}}]},
			["securityContext.privileged"],
		],
		"the Pod's own, once": [
			{"securityContext": {"seccompProfile": {"type": "Unconfined"}}},
			["securityContext.seccompProfile"],
		],
	}
	fixture.ends(rule.findings) == want with input as fixture.enforcing(fixture.deployment(fields), "baseline")
}

test_restricted[name] if {
	some name, [fields, want] in {
		"hardened": [pod({}), []],
		"a volume without a source": [object.union(pod({}), {"volumes": [{"name": "a"}]}), []],
		"all that is missing, at once": [{}, ["[0].securityContext"]],
		"lower case": [pod({"capabilities": {"drop": ["all"]}}), ["securityContext.capabilities"]],
		"root": [pod({"runAsUser": 0}), ["securityContext.runAsUser"]],
		"root is allowed": [pod({"runAsNonRoot": false}), ["securityContext.runAsNonRoot"]],
	}
	fixture.ends(rule.findings) == want with input as fixture.enforcing(fixture.deployment(fields), "restricted")
}

test_what_agones_adds[name] if {
	ported := fixture.fleet_with_game_server_spec({"ports": [{"containerPort": 7, "protocol": "TCPUDP"}]})
	some name, [document, level, path, text] in {
		"a port": [ported, "baseline", fixture.in_game_server(["ports", 0]), "Agones gives this port a host port"],
		"the sidecar": [fixture.fleet_with_pod_spec(pod({})), "restricted", ["metadata", "namespace"], "the sidecar"],
		"Autopilot": [
			fixture.on_autopilot(fixture.fleet({})), "baseline",
			fixture.in_pod(["securityContext", "seccompProfile"]), "GKE Autopilot",
		],
	}
	found := rule.findings with input as fixture.enforcing(document, level)
	fixture.places(found) == {path}
	fixture.says(found, [text])
}

test_the_sidecar_is_restricted_from_1_61[minor] if {
	some minor, want in {60: 1, 61: 0}
	fleet := fixture.on_agones(fixture.fleet_with_pod_spec(pod({})), minor)
	count(rule.findings) == want with input as fixture.enforcing(fleet, "restricted")
}

test_silent[name] if {
	open := fixture.pod({"hostNetwork": true})
	pinned := {"pod-security.kubernetes.io/enforce": "baseline", "pod-security.kubernetes.io/enforce-version": "v1.33"}
	probed := fixture.pod_with_container({"livenessProbe": {"tcpSocket": {"host": "a", "port": 1}}})
	some name, document in {
		"privileged": fixture.enforcing(open, "privileged"),
		"admitted already": fixture.enforcing(fixture.as_exported(open), "baseline"),
		"an older standard": fixture.governed(probed, "itself", [{"metadata": {"labels": pinned}}]),
		"an older server": fixture.enforcing(fixture.on_kubernetes(probed, 33), "baseline"),
	}
	rule.findings == set() with input as document
}
