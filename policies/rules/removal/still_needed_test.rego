package fleetvet.rules.removal.still_needed_test

import data.fleetvet.lib.fixture
import data.fleetvet.lib.update.removed
import data.fleetvet.rules.removal.still_needed as rule

messages(present, gone, file) := found if {
	repository := fixture.repository("removal/still_needed", {"eu/a.yaml": present})

	# regal ignore:with-outside-test-context
	facts := removed.facts with input as gone
	objects := array.concat(repository.objects, [{"file": file, "scope": "", "facts": fact} | some fact in facts])

	# regal ignore:with-outside-test-context
	found := fixture.messages(rule.findings) with input as {"settings": {}, "objects": objects}
}

reader := fixture.deployment_with_container({"envFrom": [{"secretRef": {"name": "keys"}}]})

secret := fixture.core("Secret", "keys", {})

maker := fixture.changed(secret, {"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret"})

test_a_removed_target if {
	want := `the change removes Secret "keys" (once it is gone, the Pod never starts)`
	messages([reader], secret, "eu/b.yaml") == {want}
}

test_a_removed_maker if {
	want := `the change removes the ExternalSecret that makes Secret "keys" (once it is gone, the Pod never starts)`
	messages([reader], maker, "eu/b.yaml") == {want}
}

test_a_removed_fleet if {
	want := `the change removes Fleet "arena" (once it is gone, nothing is scaled)`
	messages([fixture.autoscaler(fixture.buffer_policy({}))], fixture.fleet({}), "eu/b.yaml") == {want}
}

test_a_target_in_another_directory[name] if {
	some name, [namespace, want] in {"of the same namespace": ["games", 1], "of another": ["chat", 0]}
	count(messages([fixture.in_namespace(reader, "games")], fixture.in_namespace(secret, namespace), "b.yaml")) == want
}

test_a_target_that_is_now_made if count(messages([reader, maker], secret, "eu/b.yaml")) == 0

test_another_environments_target if count(messages([reader], secret, "us/b.yaml")) == 0

test_an_optional_target if {
	optional := fixture.deployment_with_container({"envFrom": [{"secretRef": {"name": "keys", "optional": true}}]})
	count(messages([optional], secret, "eu/b.yaml")) == 0
}
