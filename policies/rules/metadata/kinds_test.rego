package fleetvet.rules.metadata.kinds_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.kinds as rule

test_wording if {
	fields := {"apiVersion": "apps/v1", "kind": "Deploymnet"}
	found := rule.findings with input as fixture.named(fields)
	fixture.messages(found) == {`apps/v1 has no kind "Deploymnet"; did you mean "Deployment"? (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"slip": [{"apiVersion": "apps/v1", "kind": "Deploymnet"}, ["kind"]],
		"lower case": [{"apiVersion": "v1", "kind": "configmap"}, ["kind"]],
		"no group": [{"apiVersion": "v1", "kind": "Deployment"}, ["apiVersion"]],
		"removed version": [{"apiVersion": "batch/v1beta1", "kind": "CronJob"}, ["apiVersion"]],
		"kubeconfig": [{"apiVersion": "v1", "kind": "Config"}, []],
		"same name elsewhere": [{"apiVersion": "serving.knative.dev/v1", "kind": "Service"}, []],
	}
	found := rule.findings with input as fixture.named(fields)
	fixture.ends(found) == want
}

test_by_release[name] if {
	some name, [minor, version, kind, want] in {
		"still served": [31, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", []],
		"removed": [
			32,
			"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema",
			["use flowcontrol.apiserver.k8s.io/v1"],
		],
		"moved": [34, "extensions/v1beta1", "Ingress", ["use networking.k8s.io/v1"]],
		"to the latest": [34, "autoscaling/v2beta2", "HorizontalPodAutoscaler", ["use autoscaling/v2"]],
		"no successor": [34, "policy/v1beta1", "PodSecurityPolicy", ["use Pod Security admission"]],
		"too early, and never back to a beta": [33, "resource.k8s.io/v1", "DeviceClass", [""]],
		"new": [34, "resource.k8s.io/v1", "DeviceClass", []],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.named({"apiVersion": version, "kind": kind}), minor)
	[concat("", regex.find_n(`use [^(]*[^ (]`, finding.msg, 1)) | some finding in found] == want
}
