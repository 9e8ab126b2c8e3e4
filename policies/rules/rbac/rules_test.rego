package fleetvet.rules.rbac.rules_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.rbac.rules as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"complete": ["Role", {"rules": [{"apiGroups": [""], "resources": ["pods"]}]}, []],
	"empty": ["Role", {"rules": [{"apiGroups": []}]}, ["apiGroups", "resources"]],
	"URLs in a Role": ["Role", {"rules": [{"nonResourceURLs": ["/a"]}]}, ["nonResourceURLs"]],
	"URLs": ["ClusterRole", {"rules": [{"nonResourceURLs": ["/a"], "resources": []}]}, []],
	"both": [
		"ClusterRole",
		{"rules": [{"nonResourceURLs": ["/a"], "resources": ["pods"]}]},
		["nonResourceURLs"],
	],
}
