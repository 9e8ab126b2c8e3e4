package fleetvet.rules.pod.resources_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.resources as rule

test_wording if {
	fields := {"requests": {"cpu": "1001m"}, "limits": {"cpu": "1"}}
	found := rule.findings with input as amounts(fields)
	fixture.messages(found) == {`cpu request "1001m" is above its limit "1" (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"above the limit": [{"requests": {"cpu": "1001m"}, "limits": {"cpu": "1"}}, ["requests.cpu"]],
		"at the limit": [{"requests": {"memory": "1024Mi"}, "limits": {"memory": "1Gi"}}, []],
		"negative limit": [{"requests": {"cpu": "1"}, "limits": {"cpu": "-1"}}, ["limits.cpu"]],
		"bare gpu": [{"limits": {"gpu": "1"}}, ["limits.gpu"]],
		"half a device": [{"limits": {"a.io/b": "500m"}}, ["limits[a.io/b]"]],
		"device without a limit": [{"requests": {"a.io/b": "1"}}, ["requests[a.io/b]"]],
		"device below its limit": [
			{"requests": {"a.io/b": "1"}, "limits": {"a.io/b": "2"}},
			["requests[a.io/b]"],
		],
		"device above its limit": [
			{"requests": {"a.io/b": "3"}, "limits": {"a.io/b": "2"}},
			["requests[a.io/b]"],
		],
		"native resource": [{"requests": {"kubernetes.io/b": "500m"}}, []],
		"pages alone": [{"limits": {"hugepages-2Mi": "4Mi"}}, ["limits.hugepages-2Mi"]],
		"whole pages": [{"limits": {"hugepages-2Mi": "4Mi", "cpu": "1"}}, []],
		"half a page": [{"limits": {"hugepages-2Mi": "3Mi", "cpu": "1"}}, ["limits.hugepages-2Mi"]],
	}
	found := rule.findings with input as amounts(fields)
	fixture.ends(found) == want
}

amounts(fields) := fixture.pod_with_container({"resources": fields})

test_a_null_limit_is_zero_only_in_a_built_in_kind if {
	fields := {"resources": {"requests": {"cpu": "1"}, "limits": {"cpu": null}}}
	fixture.ends(rule.findings) == ["limits.cpu"] with input as fixture.pod_with_container(fields)
	rule.findings == set() with input as fixture.fleet_with_container(fields)
}

test_memory_without_a_value_accompanies_huge_pages if {
	limits := {"memory": null, "hugepages-2Mi": "8Mi"}
	found := rule.findings with input as fixture.pod_with_container({"resources": {"limits": limits}})
	found == set()
}
