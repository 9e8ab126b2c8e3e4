package fleetvet.rules.rbac.bindings_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.rbac.bindings as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"a Role": ["ClusterRoleBinding", {"roleRef": {"kind": "Role"}}, ["kind"]],
	"account without a namespace": [
		"ClusterRoleBinding",
		{"subjects": [{"kind": "ServiceAccount", "name": "A"}]},
		["name", "namespace"],
	],
	"account in a RoleBinding": [
		"RoleBinding",
		{"subjects": [{"kind": "ServiceAccount", "name": "a", "apiGroup": ""}]},
		[],
	],
	"groups": [
		"RoleBinding",
		{"subjects": [{"kind": "User", "name": "A", "apiGroup": ""}, {"kind": "Group", "apiGroup": "v1"}]},
		["apiGroup"],
	],
}
