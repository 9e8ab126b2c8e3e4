package fleetvet.rules.pod.shared_resources_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.shared_resources as rule

test_wording if {
	fields := {
		"resources": {"requests": {"cpu": "529m"}},
		"containers": [{"resources": {"requests": {"cpu": "500m"}}}],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.messages(found) == {concat(" ", [
		`the Pod's cpu "529m" is less than the 530m that its containers request, with 30m for Agones' sidecar`,
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"29m for the sidecar": [
			{
				"resources": {"requests": {"cpu": "529m"}},
				"containers": [{"resources": {"requests": {"cpu": "500m"}}}],
			},
			["requests.cpu"],
		],
		"30m for the sidecar": [
			{
				"resources": {"requests": {"cpu": "530m"}},
				"containers": [{"resources": {"requests": {"cpu": "500m"}}}],
			},
			[],
		],
		"limits alone": [
			{
				"resources": {"limits": {"cpu": "500m"}},
				"containers": [{"resources": {"limits": {"cpu": "500m"}}}],
			},
			["limits.cpu"],
		],
	}
	found := rule.findings with input as fixture.fleet_with_pod_spec(fields)
	fixture.ends(found) == want
}

test_a_pod[name] if {
	some name, [fields, want] in {
		"no sidecar": [
			{
				"resources": {"limits": {"cpu": "500m"}},
				"containers": [{"resources": {"limits": {"cpu": "500m"}}}],
			},
			[],
		],
		"container above the limit": [
			{
				"resources": {"limits": {"memory": "1G"}},
				"containers": [{"resources": {"limits": {"memory": "2G"}}}],
			},
			["limits.memory"],
		],
		"init container after a sidecar": [
			{
				"resources": {"requests": {"cpu": "2"}},
				"initContainers": [
					{"restartPolicy": "Always", "resources": {"requests": {"cpu": "1"}}},
					{"resources": {"requests": {"cpu": "2"}}},
				],
			},
			["requests.cpu"],
		],
		"init container before a sidecar": [
			{
				"resources": {"requests": {"cpu": "2"}},
				"initContainers": [
					{"resources": {"requests": {"cpu": "2"}}},
					{"restartPolicy": "Always", "resources": {"requests": {"cpu": "1"}}},
				],
			},
			[],
		],
		"storage": [{"resources": {"limits": {"ephemeral-storage": "1G"}}}, ["limits.ephemeral-storage"]],
		"claims": [{"resources": {"claims": []}}, ["resources.claims"]],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_a_null_request_is_zero_and_not_the_limit if {
	containers := [{"resources": {"requests": {"cpu": null}, "limits": {"cpu": "2"}}}]
	rule.findings == set() with input as fixture.pod({"resources": {"requests": {"cpu": "1"}}, "containers": containers})
}
