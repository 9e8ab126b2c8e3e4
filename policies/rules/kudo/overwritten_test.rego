package fleetvet.rules.kudo.overwritten_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.overwritten as rule

overwritten(kind, path) := {
	"object": {"apiVersion": "v1", "kind": kind, "metadata": {"name": "a", "namespace": "games"}},
	"source": {"role": "object", "overwritten": [path]},
}

test_a_label if {
	found := rule.findings with input as overwritten("ConfigMap", ["metadata", "labels", "heritage"])
	fixture.messages(found) == {"label heritage is KUDO's own (KUDO replaces its value)"}
}

test_a_namespace[kind] if {
	some kind, want in {"ConfigMap": 1, "PersistentVolume": 0}
	found := rule.findings with input as overwritten(kind, ["metadata", "namespace"])
	count(found) == want
}
