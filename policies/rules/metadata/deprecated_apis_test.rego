package fleetvet.rules.metadata.deprecated_apis_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.deprecated_apis as rule

test_cases[name] if {
	some name, [minor, version, kind, want] in {
		"deprecated": [31, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", ["apiVersion"]],
		"removed, which is an error": [32, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", []],
		"off by default": [33, "resource.k8s.io/v1beta1", "DeviceClass", ["apiVersion"]],
		"Endpoints": [33, "v1", "Endpoints", ["kind"]],
		"Endpoints, earlier": [32, "v1", "Endpoints", []],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.named({"apiVersion": version, "kind": kind}), minor)
	fixture.ends(found) == want
}

test_wording if {
	given := fixture.named({"apiVersion": "resource.k8s.io/v1beta1", "kind": "DeviceClass"})
	found := rule.findings with input as given
	fixture.messages(found) == {concat(" ", [
		"resource.k8s.io/v1beta1 DeviceClass is not stable; use resource.k8s.io/v1",
		"(refused on apply, unless the cluster enables it)",
	])}
}

test_only_a_later_preview_is_advised[version] if {
	some version, want in {"v1beta1": ["use resource.k8s.io/v1beta2"], "v1beta2": []}
	given := fixture.named({"apiVersion": concat("/", ["resource.k8s.io", version]), "kind": "DeviceClass"})
	[finding] := [finding | some finding in rule.findings] with input as fixture.on_kubernetes(given, 33)
	regex.find_n(`use [^,]*/[a-z0-9]+`, finding.msg, 1) == want
}
