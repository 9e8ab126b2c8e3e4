package fleetvet.rules.rbac.misspelt_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.rbac.misspelt as rule

test_rules[name] if {
	some name, [groups, resources, want] in {
		"right": [["", "apps"], ["pods", "pods/log", "endpoints", "deployments/scale", "*"], []],
		"a singular": [[""], ["configmap"], [`"configmaps"`]],
		"a kind": [["networking.k8s.io"], ["NetworkPolicy"], [`"networkpolicies"`]],
		"a subresource": [[""], ["pod/log"], [`"pods/log"`]],
		"beside the right one": [[""], ["configmap", "configmaps"], []],
		"Agones": [["agones.dev"], ["gameserver"], [`"gameservers"`]],
		"another group's": [["", "studio.example"], ["configmap"], []],
		"a virtual resource": [[""], ["users", "groups"], []],
		"a version": [["apps/v1"], ["deployments"], [`"apps"`]],
		"core": [["core"], ["pods"], [`""`]],
		"a group": [["rbac.authorisation.k8s.io"], ["roles"], [`"rbac.authorization.k8s.io"`]],
	}
	rules := [{"apiGroups": groups, "resources": resources, "verbs": ["get"]}]
	role := fixture.named({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "rules": rules})
	found := rule.findings with input as role
	fixture.says(found, want)
}
