package fleetvet.rules.namespace.limit_range_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.namespace.limit_range as rule

test_containers[name] if {
	some name, [item, resources, want] in {
		"at the max": [{"max": {"memory": "1Gi"}}, {"limits": {"memory": "1024Mi"}}, []],
		"above the max": [{"max": {"memory": "1Gi"}}, {"limits": {"memory": "1025Mi"}}, ["limit of 1025Mi"]],
		"a request above the max": [{"max": {"cpu": 1}}, {"requests": {"cpu": 2}}, ["request of 2"]],
		"below the min": [{"min": {"cpu": "100m"}}, {"requests": {"cpu": "99m"}}, ["needs at least 100m"]],
		"the min is the default": [{"min": {"cpu": "100m"}}, {}, []],
		"above the default limit": [{"default": {"cpu": "500m"}}, {"requests": {"cpu": 1}}, ["500m by default"]],
		"a limit of its own": [{"default": {"cpu": "500m"}}, {"limits": {"cpu": 1}}, []],
		"at the ratio": [{"maxLimitRequestRatio": {"cpu": 2}}, {"requests": {"cpu": 1}, "limits": {"cpu": 2}}, []],
		"over it": [{"maxLimitRequestRatio": {"cpu": 2}}, {"requests": {"cpu": 1}, "limits": {"cpu": 3}}, ["2 times"]],
		"no ratio": [{"maxLimitRequestRatio": {"cpu": 2}}, {}, ["has no cpu limit"]],
		"a Pod's max": [{"type": "Pod", "max": {"cpu": 1}}, {"limits": {"cpu": 2}}, ["cpu limits of 2"]],
		"a Pod has no defaults": [{"type": "Pod", "max": {"cpu": 1}}, {}, ["the Pod has no cpu limit"]],
	}
	found := rule.findings with input as fixture.limited(fixture.needing(resources), item)
	fixture.says(found, want)
}

test_defaults_that_differ_are_not_compared if {
	ranges := [{"spec": {"limits": [{"type": "Container", "default": {"cpu": cpu}}]}} | some cpu in [1, 4]]
	rule.findings == set() with input as fixture.governed(
		fixture.needing({"requests": {"cpu": 2}}),
		"limit_ranges",
		ranges,
	)
}

test_the_sidecar_counts_towards_the_pod if {
	fleet := fixture.fleet_with_container({"resources": {"limits": {"cpu": 1}}})
	found := rule.findings with input as fixture.limited(fleet, {"type": "Pod", "max": {"cpu": 1}})
	fixture.says(found, ["with Agones' sidecar, has cpu requests of 1.03"])
}

test_claims[size] if {
	some size, want in {"10Gi": [], "11Gi": ["its claim is refused"]}
	claims := [{"metadata": {"name": "data"}, "spec": {"resources": {"requests": {"storage": size}}}}]
	stateful := fixture.workload({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": claims}})
	found := rule.findings with input as fixture.limited(
		stateful,
		{"type": "PersistentVolumeClaim", "max": {"storage": "10Gi"}},
	)
	fixture.says(found, want)
}
