package fleetvet.rules.argo.build_options_test

import data.fleetvet.rules.argo.build_options as rule

failed(of) := {"source": {"failure": {"of": of, "reason": "why", "path": ["spec", "path"]}}}

test_reports_the_field if {
	found := rule.findings with input as failed("argo defaults")
	found == {{"path": ["spec", "path"], "msg": "why (a stock Argo CD syncs nothing of it)"}}
}

test_leaves_other_failures if rule.findings == set() with input as failed("argo build")
