package fleetvet.rules.namespace.quota_requirements_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.namespace.quota_requirements as rule

hard := {"hard": {"cpu": 8, "limits.memory": "8Gi", "pods": 9}}

complete := {"limits": {"cpu": 1, "memory": "1Gi"}}

test_requirements[name] if {
	with_init := fixture.changed(
		fixture.needing(complete),
		{"spec": {"template": {"spec": {"initContainers": [{"name": "setup"}]}}}},
	)
	some name, [document, want] in {
		"nothing": [fixture.needing({}), ["sets no limits.memory or requests.cpu"]],
		"a limit is a request": [fixture.needing(complete), []],
		"an init container": [with_init, [`container "setup"`]],
		"a LimitRange's defaults": [fixture.limited(fixture.needing({}), {"default": complete.limits}), []],
		"the Pod's own resources": [fixture.deployment({"resources": complete}), []],
	}
	found := rule.findings with input as fixture.under_quota(document, hard)
	fixture.says(found, want)
}

test_scopes[name] if {
	high := {"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}
	class := {"scopeSelector": {"matchExpressions": [high]}}
	some name, [scope, pod, want] in {
		"not terminating": [{"scopes": ["NotTerminating"]}, {}, 1],
		"terminating": [{"scopes": ["Terminating"]}, {}, 0],
		"best effort escapes": [{"scopes": ["NotBestEffort"]}, {}, 0],
		"its class": [class, {"priorityClassName": "high"}, 1],
		"another class": [class, {"priorityClassName": "low"}, 0],
	}
	count(rule.findings) == want with input as fixture.under_quota(fixture.deployment(pod), object.union(hard, scope))
}
