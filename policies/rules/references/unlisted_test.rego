package fleetvet.rules.references.unlisted_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.unlisted as rule

variables := {"envFrom": [{"configMapRef": {"name": "lobby-maps"}}]}

reader := fixture.built(fixture.deployment_with_container(variables), "eu")

test_relations[relation] if {
	build := fixture.repository("references/unlisted", {"eu": [reader]})
	some relation, want in {"unlisted": ["no kustomization of this deployment lists it"], "unrelated": [], "sibling": []}
	found := rule.findings with input as fixture.with_holder(build, "ConfigMap", "lobby-maps", relation)
	fixture.says(found, want)
}
