package fleetvet.rules.argo.hooks_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.argo.hooks as rule

applied(metadata, method) := {
	"object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata},
	"source": {"role": "object", "applied": {"tool": "argo", "method": method}},
}

hook(type) := applied({"generateName": "a-", "annotations": {"argocd.argoproj.io/hook": type}}, "client-side")

test_a_misspelt_type if {
	[finding] := sort(rule.findings) with input as hook("presync")
	startswith(finding.msg, `"presync" is not a type of hook; did you mean "PreSync"?`)
}

test_one_known_type_is_enough if rule.findings == set() with input as hook("Soon, PostSync")

test_a_generated_name if {
	found := rule.findings with input as applied({"generateName": "a-"}, "client-side")
	fixture.messages(found) == {"the object has no name, and is no hook (the sync fails)"}
}
