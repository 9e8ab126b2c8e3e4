package fleetvet.rules.helm.unknown_hook_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.unknown_hook as rule

annotated(annotations) := {
	"object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "annotations": annotations}},
	"source": {"role": "object", "applied": {"tool": "helm"}},
}

test_hooks[hook] if {
	some hook, want in {"pre-install": 0, "Pre-Install, test": 0, "crd-install": 0, "pre-install,": 1, "preinstall": 1}
	found := rule.findings with input as annotated({"helm.sh/hook": hook})
	count(fixture.messages(found)) == want
}

test_leaves_what_another_tool_applies if {
	rule.findings == set() with input as json.remove(annotated({"helm.sh/hook": "x"}), ["source/applied"])
}
