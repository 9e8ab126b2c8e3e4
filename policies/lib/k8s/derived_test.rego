package fleetvet.lib.k8s.derived_test

import data.fleetvet.lib.fixture
import data.fleetvet.lib.k8s.derived

names(containers) := [container.name | some container in containers]

sidecar := "agones-gameserver-sidecar"

with_setup := fixture.fleet_with_pod_spec({"initContainers": [fixture.container({"name": "setup"})]})

test_the_sidecar_follows_the_release[name] if {
	native := fixture.with_gates(with_setup, {"SidecarContainers": true})
	some name, [document, want] in {
		"today": [with_setup, [[sidecar, "setup"], ["game"], "Never"]],
		"before native sidecars": [fixture.on_agones(with_setup, 55), [["setup"], [sidecar, "game"], ""]],
		"early native sidecars": [fixture.on_agones(native, 52), [["setup", sidecar], ["game"], "Never"]],
	}
	spec := derived.pod.value.spec with input as document
	[names(spec.initContainers), names(spec.containers), object.get(spec, "restartPolicy", "")] == want
}

test_ports[name] if {
	some name, [port, want] in {
		"dynamic": [{"containerPort": 7}, [{"containerPort": 7, "hostPort": 7000, "protocol": "UDP"}]],
		"passthrough": [{"portPolicy": "Passthrough"}, [{"containerPort": 7000, "hostPort": 7000, "protocol": "UDP"}]],
		"none": [{"portPolicy": "None", "containerPort": 7, "hostPort": 8}, [{"containerPort": 7, "protocol": "UDP"}]],
		"both protocols": [{"portPolicy": "Static", "containerPort": 7, "hostPort": 8, "protocol": "TCPUDP"}, [
			{"containerPort": 7, "hostPort": 8, "protocol": "TCP"},
			{"containerPort": 7, "hostPort": 8, "protocol": "UDP"},
		]],
	}
	derived.pod.value.spec.containers[0].ports == want with input as fixture.game_server({"ports": [port]})
}

test_the_token_is_hidden_only_from_the_sdk_account if {
	stock := derived.pod.value.spec with input as fixture.fleet({})
	[stock.serviceAccountName, names(stock.volumes)] == ["agones-sdk", ["empty"]]
	names(stock.containers[0].volumeMounts) == ["empty"]

	own := derived.pod.value.spec with input as fixture.fleet_with_pod_spec({"serviceAccountName": "game"})
	own.serviceAccountName == "game"
	not own.volumes
}

test_health_checks if {
	timed := derived.pod.value.spec with input as fixture.game_server({"health": {"periodSeconds": 9}})
	timed.containers[0].livenessProbe.periodSeconds == 9

	disabled := derived.pod.value.spec with input as fixture.game_server({"health": {"disabled": true}})
	not disabled.containers[0].livenessProbe
}

test_a_game_servers_labels_stay_off_its_pod if {
	fleet := fixture.fleet({"spec": {"template": {
		"metadata": {"labels": {"mode": "duel"}},
		"spec": {"template": {"metadata": {"labels": {"app": "arena", "agones.dev/role": "mine"}}}},
	}}})
	labels := derived.pod.value.metadata.labels with input as fleet
	labels == {
		"app": "arena", "agones.dev/role": "gameserver",
		"agones.dev/gameserver": "arena-xxxxx-xxxxx", "agones.dev/safe-to-evict": "false",
	}
}

test_no_pod[name] if {
	some name, document in {
		"a development server": fixture.with_dev_address(fixture.game_server({}), "192.0.2.1"),
		"a ConfigMap": fixture.core("ConfigMap", "maps", {}),
		"a PodTemplate": fixture.core("PodTemplate", "arena", {"template": {"spec": fixture.pod_spec({})}}),
	}
	derived.made == [] with input as document
}

test_a_pod_is_itself if {
	derived.made == [{"path": [], "value": fixture.pod({}).object}] with input as fixture.pod({})
}

stateful := fixture.workload({"kind": "StatefulSet", "spec": {
	"volumeClaimTemplates": [{"metadata": {"name": "data"}}],
	"template": {"spec": {"volumes": [{"name": "logs", "emptyDir": {}}, {"name": "data", "emptyDir": {}}]}},
}})

test_claims_replace_volumes if {
	volumes := derived.pod.value.spec.volumes with input as stateful
	names(volumes) == ["data", "logs"]
	volumes[0].persistentVolumeClaim.claimName == "data-arena-0"
}

test_origins[name] if {
	ported := fixture.changed(
		fixture.fleet_with_container({"ports": [{"containerPort": 80}]}),
		{"spec": {"template": {"spec": {"ports": [{"containerPort": 7, "protocol": "TCPUDP"}]}}}},
	)
	some name, [document, path, want] in {
		"after the sidecar": [with_setup, ["initContainers", 1, "image"], fixture.in_pod(["initContainers", 0, "image"])],
		"the sidecar": [with_setup, ["initContainers", 0, "image"], fixture.in_pod([])],
		"an own port": [ported, ["containers", 0, "ports", 0], fixture.in_container(["ports", 0])],
		"an added port": [ported, ["containers", 0, "ports", 2, "hostPort"], fixture.in_game_server(["ports", 0])],
		"after a claim": [stateful, ["volumes", 1], ["spec", "template", "spec", "volumes", 0]],
		"any other field": [ported, ["hostPID"], fixture.in_pod(["hostPID"])],
	}
	derived.origin(array.concat(["spec"], path)) == want with input as document
}
