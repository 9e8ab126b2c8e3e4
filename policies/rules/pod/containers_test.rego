package fleetvet.rules.pod.containers_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.containers as rule

test_wording if {
	fields := {"initContainers": [{"name": "game", "image": "a"}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {`name "game" is also that of a container (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"init name taken": [{"initContainers": [{"name": "game", "image": "a"}]}, ["[0].name"]],
		"probe on a plain init container": [
			{"initContainers": [{"name": "a", "image": "a", "startupProbe": {"grpc": {"port": 1}}}]},
			["[0].startupProbe"],
		],
		"probe on a sidecar": [
			{"initContainers": [{"name": "a", "image": "a", "restartPolicy": "Always", "startupProbe": {"grpc": {"port": 1}}}]},
			[],
		],
		"ephemeral container": [
			{"ephemeralContainers": [{"name": "a", "image": "a"}]},
			["spec.ephemeralContainers"],
		],
		"padded image": [{"containers": [{"name": "a", "image": "a "}]}, ["[0].image"]],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_resize_under_agones[name] if {
	some name, [fields, want] in {
		"restart": [
			{"resizePolicy": [{"resourceName": "cpu", "restartPolicy": "RestartContainer"}]},
			["[0].restartPolicy"],
		],
		"no restart": [{"resizePolicy": [{"resourceName": "cpu", "restartPolicy": "NotRequired"}]}, []],
	}
	found := rule.findings with input as fixture.fleet_with_container(fields)
	fixture.ends(found) == want
}

test_a_running_pod_ephemeral_container if {
	fields := {"metadata": {"resourceVersion": "7"}, "spec": {"ephemeralContainers": [{"name": "a"}]}}
	found := rule.findings with input as fixture.pod_with(fields)
	found == set()
}

test_by_release[name] if {
	some name, [minor, fields, want] in {
		"only for sidecars": [33, {"restartPolicy": "Never"}, ["[0].restartPolicy"]],
		"dropped": [34, {"restartPolicy": "Often"}, []],
		"validated": [35, {"restartPolicy": "Often"}, ["[0].restartPolicy"]],
		"rules alone": [35, {"restartPolicyRules": [{"action": "Restart"}]}, ["[0].restartPolicyRules"]],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod_with_container(fields), minor)
	fixture.ends(found) == want
}

test_a_stateful_set_by_release[minor] if {
	some minor, want in {33: "(the StatefulSet can create no Pod)", 34: "(refused on apply)"}
	stateful := fixture.workload({"kind": "StatefulSet", "spec": {"template": {"spec": {"ephemeralContainers": [{}]}}}})
	[finding] := sort(rule.findings) with input as fixture.on_kubernetes(stateful, minor)
	endswith(finding.msg, want)
}

test_a_blank_image_needs_a_trigger[name] if {
	trigger := {"image.openshift.io/triggers": "[]"}
	some name, [image, annotations, want] in {
		"blank": [" ", {}, 1],
		"blank, with a trigger": [" ", trigger, 0],
		"padded, with a trigger": ["shop:1 ", trigger, 1],
	}
	template := {"spec": {"containers": [{"name": "shop", "image": image}]}}
	fields := {"kind": "Deployment", "metadata": {"annotations": annotations}, "spec": {"template": template}}
	found := rule.findings with input as fixture.workload(fields)
	count(found) == want
}
