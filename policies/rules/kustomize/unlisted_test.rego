package fleetvet.rules.kustomize.unlisted_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.unlisted as rule

test_names_the_entry_and_the_kustomization if {
	unlisted := {"entry": "a.yaml", "kustomization": "lobby/kustomization.yaml"}
	found := rule.findings with input as {"object": null, "source": {"change": {"unlisted": unlisted}}}
	fixture.messages(found) == {"a.yaml is new, but lobby/kustomization.yaml does not list it (it is not deployed)"}
}
