package fleetvet.assumptions_test

import data.fleetvet.lib.fixture
import data.fleetvet.router

kubernetes := ["kubernetes.version", "kubernetes.featureGates"]

rules := {id: {"family": family, "name": name, "severity": severity, "assumes": assumes} |
	some id, assumes in {
		"agones/feature-gates": ["agones.featureGates"],
		"agones/port-ranges": ["agones.portRanges"],
		"metadata/names": kubernetes,
		"pod/altered-fields": [],
		"pod/feature-gates": array.concat(kubernetes, ["agones.version"]),
		"pod/recent-fields": ["kubernetes.version", "agones.version"],
		"schema/types": [],
		"schema/values": [],
	}
	[family, name] := split(replace(id, "-", "_"), "/")
	severity := object.get({"pod/altered-fields": "warning"}, id, "error")
}

# Each finding's severity, or for an assumption the settings that it names.
verdicts(envelope) := sort([verdict(finding) | some finding in found]) if {
	# regal ignore:with-outside-test-context
	found := router.findings with input as envelope with data.fleetvet.configured.rules as rules
}

verdict(finding) := regex.replace(finding.msg, `^.*; this is assumed until you set (.*) in .fleetvet.yaml$`, "$1") if {
	finding.assumed
	finding.severity == "warning"
} else := finding.severity

players := fixture.fleet_with_game_server_spec({"players": {"initialCapacity": 8}})

ranged := fixture.fleet_with_game_server_spec({"ports": [{"portPolicy": "Passthrough", "range": "voice"}]})

service(name) := fixture.built_in("Service", {"metadata": {"name": name}})

grouped := {"workloadRef": {"name": "a", "podGroup": "b"}}

test_what_is_not_stated_gives_a_warning[name] if {
	some name, [envelope, want] in {
		"a gate of Agones": [players, "agones.featureGates"],
		"a version does not state Agones' gates": [fixture.on_agones(players, 57), "agones.featureGates"],
		"a port range": [ranged, "agones.portRanges"],
		"a later release, or a gate": [service("1a"), "kubernetes.featureGates or kubernetes.version"],
		"gates do not state the version": [fixture.with_kubernetes_gates(service("1a"), {}), "kubernetes.version"],
		"a field that only one release has": [fixture.pod(grouped), "kubernetes.version"],
		"the same in Agones' CRD": [fixture.fleet_with_pod_spec(grouped), "agones.version"],
		"all at once": [
			fixture.fleet_with_pod_spec({"tolerations": [{"key": "a", "operator": "Gt", "value": "1"}]}),
			"kubernetes.version and kubernetes.featureGates and agones.version",
		],
	}
	verdicts(envelope) == [want]
}

test_what_is_stated_gives_an_error[name] if {
	some name, envelope in {
		"the gate": fixture.with_settings(players, {"agones": {"featureGates": {"PlayerTracking": false}}}),
		"the default gates": fixture.with_settings(players, {"agones": {"featureGates": {}}}),
		"the ranges": fixture.with_settings(ranged, {"agones": {"portRanges": {}}}),
		"the version, and so its gates": fixture.on_kubernetes(service("1a"), 34),
		"the version of Agones": fixture.on_agones(fixture.fleet_with_pod_spec(grouped), 57),
	}
	verdicts(envelope) == ["error"]
}

test_a_real_fault_stays_an_error[name] if {
	some name, [envelope, want] in {
		"no release takes the name": [service("1_a"), ["error"]],
		"no Agones has the field": [fixture.fleet_with_pod_spec({"evictionResponders": []}), ["error"]],
		"a fault below a gated field": [
			fixture.fleet_with_game_server_spec({"players": {"initialCapacity": -1}}),
			["agones.featureGates", "error"],
		],
		"a fault that the error would have covered": [
			fixture.pod({"workloadRef": {"name": 1, "podGroup": "b"}}),
			["error", "kubernetes.version", "warning"],
		],
	}
	verdicts(envelope) == want
}
