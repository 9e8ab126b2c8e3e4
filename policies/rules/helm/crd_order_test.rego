package fleetvet.rules.helm.crd_order_test

import data.fleetvet.rules.helm.crd_order as rule

test_only_a_hook_may_follow_its_crd[name] if {
	some name, [annotations, source, want] in {
		"an object": [{}, {"crd_in_templates": true}, 1],
		"a hook": [{"helm.sh/hook": "post-install"}, {"crd_in_templates": true}, 0],
		"another release's CRD": [{}, {}, 0],
	}
	arena := {"kind": "Arena", "metadata": {"annotations": annotations}}
	found := rule.findings with input as {"object": arena, "source": source}
	count(found) == want
}
