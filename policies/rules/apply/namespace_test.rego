package fleetvet.rules.apply.namespace_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.apply.namespace as rule

applied(tool, kind, metadata) := {
	"object": {"apiVersion": "v1", "kind": kind, "metadata": metadata},
	"source": {"role": "object", "applied": {"tool": tool}},
}

test_no_namespace if {
	found := rule.findings with input as applied("flux", "ConfigMap", {"name": "a"})
	fixture.messages(found) == {"the ConfigMap names no namespace (Flux applies nothing of its Kustomization)"}
}

test_passes[name] if {
	some name, given in {
		"a namespace": applied("flux", "ConfigMap", {"name": "a", "namespace": "b"}),
		"a kind without one": applied("flux", "Namespace", {"name": "a"}),
		"an unknown kind": applied("flux", "Ladder", {"name": "a"}),
		"another tool": applied("helm", "ConfigMap", {"name": "a"}),
	}
	rule.findings == set() with input as given
}
