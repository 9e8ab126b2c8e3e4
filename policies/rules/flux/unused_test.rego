package fleetvet.rules.flux.unused_test

import data.fleetvet.rules.flux.unused as rule

tolerated(reason) := {"source": {"build": {"tolerated": {"reason": reason, "path": ["patchs"]}}}}

test_reports_a_target if {
	found := rule.findings with input as {"source": {"gitops": {"unmatched": {"reason": "why", "path": ["spec"]}}}}
	found == {{"path": ["spec"], "msg": "why (the patch is not applied)"}}
}

test_reports_a_dropped_key if {
	found := rule.findings with input as tolerated(`json: unknown field "patchs"`)
	found == {{"path": ["patchs"], "key": true, "msg": `a kustomization has no field "patchs" here (Flux drops it)`}}
}

test_leaves_a_number_that_flux_reads_as_text if {
	rule.findings == set() with input as tolerated("cannot unmarshal number")
}
