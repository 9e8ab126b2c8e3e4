package fleetvet.rules.pod.agones_nulls_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.agones_nulls as rule

test_wording if {
	given := fixture.fleet_with_container({"readinessProbe": {"grpc": {"port": 1}}})
	found := rule.findings with input as given
	fixture.messages(found) == {concat(" ", [
		"service is missing, so Agones writes it as null, which its CRD does not allow",
		"(refused on apply)",
	])}
}

test_volumes[name] if {
	some name, [fields, want] in {
		"no sources": [{"projected": {}}, ["projected.sources"]],
		"null sources": [{"projected": {"sources": null}}, ["projected.sources"]],
		"empty sources": [{"projected": {"sources": []}}, []],
		"source": [
			{"ephemeral": {"volumeClaimTemplate": {"spec": {"dataSource": {"kind": "A", "name": "a"}}}}},
			["dataSource.apiGroup"],
		],
		"reference": [
			{"ephemeral": {"volumeClaimTemplate": {"spec": {"dataSourceRef": {"kind": "A", "name": "a"}}}}},
			["dataSourceRef.apiGroup"],
		],
		"core group": [
			{"ephemeral": {"volumeClaimTemplate": {"spec": {"dataSource": {"apiGroup": ""}}}}},
			[],
		],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec({"volumes": [fields]})
	fixture.ends(found) == want
}

test_a_set_fails_later if {
	fleet := fixture.fleet_with_container({"readinessProbe": {"grpc": {"port": 1}}})
	[finding] := sort(rule.findings) with input as object.union(fleet, {"object": {"kind": "GameServerSet"}})
	endswith(finding.msg, "(the GameServerSet is admitted, then each of its GameServers is refused)")
}

test_a_pod_needs_none if {
	found := rule.findings with input as fixture.pod_with_container({"readinessProbe": {"grpc": {"port": 1}}})
	found == set()
}
