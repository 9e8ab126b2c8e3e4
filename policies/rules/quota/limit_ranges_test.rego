package fleetvet.rules.quota.limit_ranges_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.quota.limit_ranges as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"equal": [
		"LimitRange",
		{"spec": {"limits": [{"min": {"cpu": "1"}, "max": {"cpu": "1000m"}, "maxLimitRequestRatio": {"cpu": "1"}}]}},
		[],
	],
	"crossed": [
		"LimitRange",
		{"spec": {"limits": [{"defaultRequest": {"cpu": "2"}, "max": {"cpu": "1"}}]}},
		["cpu"],
	],
	"ratios": [
		"LimitRange",
		{"spec": {"limits": [{
			"min": {"cpu": "1"},
			"max": {"cpu": "2"},
			"maxLimitRequestRatio": {"cpu": "3", "memory": "999m"},
		}]}},
		["cpu", "memory"],
	],
	"device": [
		"LimitRange",
		{"spec": {"limits": [{"defaultRequest": {"a.example/gpu": "1"}, "default": {"a.example/gpu": "2"}}]}},
		["a.example/gpu"],
	],
	"Pod": [
		"LimitRange",
		{"spec": {"limits": [{"type": "Pod", "default": {"cpu": "1"}, "max": {"storage": "1"}}]}},
		["default", "storage"],
	],
	"claim": ["LimitRange", {"spec": {"limits": [{"type": "PersistentVolumeClaim"}]}}, [0]],
}
