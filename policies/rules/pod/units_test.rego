package fleetvet.rules.pod.units_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.units as rule

test_wording if {
	fields := {"limits": {"memory": "768m"}}
	found := rule.findings with input as amounts(fields)
	fixture.messages(found) == {concat(" ", [
		`memory "768m" is in thousandths of a byte; did you mean "768Mi"?`,
		"(admitted, but far too small to be of use)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"millibytes": [{"limits": {"memory": "768m"}}, ["limits.memory"]],
		"no unit": [{"limits": {"memory": 512}}, ["limits.memory"]],
		"as a cluster prints 0.1Gi": [{"limits": {"memory": "107374182400m"}}, []],
		"bytes": [{"limits": {"memory": "536870912"}}, []],
		"zero": [{"requests": {"memory": "0"}}, []],
		"finer than 1m": [{"requests": {"cpu": "0.0005"}}, ["requests.cpu"]],
		"exactly 1m": [{"requests": {"cpu": 0.001}}, []],
	}
	found := rule.findings with input as amounts(fields)
	fixture.ends(found) == want
}

test_a_volume_millibytes if {
	fields := {"emptyDir": {"sizeLimit": "500m"}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == ["emptyDir.sizeLimit"]
}

test_beyond_pods[name] if {
	some name, [document, want] in {
		"quota": [core("ResourceQuota", {"hard": {"requests.memory": "768m"}}), ["hard[requests.memory]"]],
		"quota of counts and CPU": [core("ResourceQuota", {"hard": {"pods": 10, "requests.cpu": "768m"}}), []],
		"default": [core("LimitRange", {"limits": [{"default": {"memory": "768m", "cpu": "768m"}}]}), ["default.memory"]],
		"ratio": [core("LimitRange", {"limits": [{"maxLimitRequestRatio": {"memory": 2}, "min": {"memory": 1}}]}), []],
		"unknown kind": [embedding({"limits": {"memory": "768m", "cpu": "768m"}}), ["limits.memory"]],
		"placeholder": [embedding({"limits": {"memory": "{{size}}m"}}), []],
	}
	found := rule.findings with input as document
	fixture.ends(found) == want
}

core(kind, spec) := fixture.widget({"apiVersion": "v1", "kind": kind, "spec": spec})

embedding(fields) := fixture.widget({"spec": {"template": {"spec": {"containers": [{"resources": fields}]}}}})

amounts(fields) := fixture.pod_with_container({"resources": fields})
