package fleetvet.rules.across.quota_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.quota as rule

repository(files) := fixture.repository("quota", files)

together(documents) := repository({"all.yaml": documents})

resources := {"requests": {"cpu": "470m"}, "limits": {"cpu": "1", "memory": "1Gi"}}

fleet(name, replicas) := fixture.changed(
	fixture.fleet_with_container({"resources": resources}),
	{"metadata": {"name": name, "namespace": "games"}, "spec": {"replicas": replicas}},
)

quota(spec) := fixture.in_namespace(fixture.core("ResourceQuota", "games", {"spec": spec}), "games")

five_pods := quota({"hard": {"pods": 5}})

test_each_resource[resource] if {
	some resource, [hard, need] in {
		"pods": [4, "5"],
		"count/gameservers.agones.dev": ["4", "5"],
		"cpu": ["2", "2.5"],
		"requests.memory": ["4Gi", "5120Mi"],
		"limits.cpu": ["4", "5"],
	}
	limit := quota({"hard": {resource: hard, "services": 0}})
	rule.findings == set() with input as together([fleet("arena", 4), limit])
	found := rule.findings with input as together([fleet("arena", 5), limit])
	fixture.messages(found) == {sprintf(`the Fleet needs %s of %s, but the ResourceQuota "games" allows %v (%s)`, [
		need, resource, hard,
		"admitted, but the GameServers beyond the quota never start",
	])}
}

test_a_patch_may_raise_the_quota if {
	found := rule.findings with input as together([fleet("arena", 6), five_pods, fixture.as_patch(five_pods)])
	found == set()
}

test_reports_the_largest_of_several if {
	[finding] := sort(rule.findings) with input as together([fleet("a", 2), fleet("b", 4), five_pods])
	finding.object == 1
	startswith(finding.msg, "this Fleet and those beside it need 6 of pods")
}

test_cases[name] if {
	large := fleet("arena", 6)
	some name, [files, want] in {
		"a folder for each kind": [{"fleets/a.yaml": [large], "quotas/a.yaml": [five_pods]}, 1],
		"another environment's quota": [{"prod/a.yaml": [large], "test/a.yaml": [fleet("b", 1), five_pods]}, 0],
		"a file for each environment": [{"prod.yaml": [large], "test.yaml": [fleet("arena", 1), five_pods]}, 0],
		"two environments": [{"eu/a.yaml": [fleet("a", 4)], "us/a.yaml": [fleet("b", 4)], "quota.yaml": [five_pods]}, 0],
		"another namespace": [{"a.yaml": [fixture.in_namespace(large, "other"), five_pods]}, 0],
		"a scope": [{"a.yaml": [large, quota({"hard": {"pods": 5}, "scopes": ["BestEffort"]})]}, 0],
		"a patch": [{"base/a.yaml": [large, five_pods], "eu/a.yaml": [fixture.as_patch(fleet("arena", 1))]}, 0],
	}
	count(rule.findings) == want with input as repository(files)
}
