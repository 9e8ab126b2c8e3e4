package fleetvet.rules.flux.unreplaced_variable_test

import data.fleetvet.rules.flux.unreplaced_variable as rule

noted(key) := {"source": {"gitops": {key: {"reason": "why", "path": ["spec", "postBuild"]}}}}

test_reports_the_field if {
	found := rule.findings with input as noted("unreplaced")
	found == {{"path": ["spec", "postBuild"], "msg": "why (Flux applies the text as it is)"}}
}

test_leaves_other_notes if rule.findings == set() with input as noted("unmatched")
