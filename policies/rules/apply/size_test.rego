package fleetvet.rules.apply.size_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.apply.size as rule

test_cases[name] if {
	some name, [applied, want] in {
		"client-side": [{"tool": "argo", "method": "client-side"}, ["data.a"]],
		"server-side": [{"tool": "argo", "method": "server-side"}, []],
		"options that are not known": [{"tool": "argo"}, []],
		"Helm keeps no annotation": [{"tool": "helm", "method": "client-side"}, []],
	}
	large := fixture.named({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": fixture.letters(262144)}})
	found := rule.findings with input as fixture.with_source(large, {"large": true, "applied": applied})
	fixture.ends(found) == want
}
