package fleetvet.rules.flux.build_test

import data.fleetvet.rules.flux.build as rule

failed(of) := {"source": {"failure": {"of": of, "reason": "why", "path": ["spec", "path"]}}}

test_reports_the_field if {
	found := rule.findings with input as failed("flux build")
	found == {{"path": ["spec", "path"], "msg": "why (Flux applies nothing of it)"}}
}

test_leaves_other_failures if rule.findings == set() with input as failed("chart")
