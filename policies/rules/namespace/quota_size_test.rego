package fleetvet.rules.namespace.quota_size_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.namespace.quota_size as rule

replicated(replicas, cpu) := fixture.changed(
	fixture.needing({"limits": {"cpu": cpu}}),
	{"spec": {"replicas": replicas}},
)

test_size[name] if {
	some name, [document, want] in {
		"fits exactly": [replicated(4, "500m"), []],
		"too many": [replicated(5, "500m"), ["5 replicas need 2.5 of requests.cpu"]],
		"one is too large": [replicated(2, 3), ["one Pod needs 3"]],
		"scaled to zero": [replicated(0, 3), []],
		"left to across/quota": [fixture.fleet_with_container({"resources": {"limits": {"cpu": 3}}}), []],
	}
	found := rule.findings with input as fixture.under_quota(document, {"hard": {"requests.cpu": 2}})
	fixture.says(found, want)
}

test_a_fleet_under_a_quota_of_the_cluster if {
	quotas := [{"value": {"spec": {"hard": {"pods": 2}}}, "stored": true}]
	found := rule.findings with input as fixture.with_source(fixture.fleet({}), {"namespace": {"quotas": quotas}})
	fixture.places(found) == {["spec", "replicas"]}
}
