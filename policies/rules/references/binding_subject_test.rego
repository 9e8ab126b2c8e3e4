package fleetvet.rules.references.binding_subject_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.binding_subject as rule

together(documents) := fixture.repository("references/binding_subject", {"all.yaml": documents})

account := fixture.in_namespace(fixture.core("ServiceAccount", "matcher", {}), "games")

binding(subjects) := fixture.named({
	"apiVersion": "rbac.authorization.k8s.io/v1",
	"kind": "ClusterRoleBinding",
	"subjects": [object.union({"kind": "ServiceAccount", "name": "matcher", "namespace": "games"}, one) |
		some one in subjects
	],
})

test_subjects[name] if {
	some name, [documents, want] in {
		"right": [[account, binding([{}])], []],
		"another namespace": [[account, binding([{"namespace": "default"}])], [`in the namespace "games"`]],
		"both namespaces": [[account, binding([{}, {"namespace": "default"}])], []],
		"a namesake": [[account, binding([{}]), binding([{"namespace": "tenant"}])], []],
		"a stock namespace": [[account, binding([{}]), binding([{"namespace": "default"}])], [`not in "default"`]],
		"a slip": [[account, binding([{"name": "macher"}])], ["did you mean"]],
		"merely absent": [[account, binding([{"name": "prometheus"}])], []],
		"an account for any namespace": [[fixture.in_namespace(account, ""), binding([{}])], []],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
