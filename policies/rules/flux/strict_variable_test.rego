package fleetvet.rules.flux.strict_variable_test

import data.fleetvet.rules.flux.strict_variable as rule

notes := [{"path": ["data", "url"], "written": "${HOST}", "unset": ["HOST"]}]

test_reports_under_a_strict_controller if {
	found := rule.findings with input as {"source": {"gitops": {"strict": true, "substitutions": notes}}}
	{one.msg | some one in found} == {"no value is set for ${HOST} (this cluster's Flux stops the build)"}
}

test_leaves_other_controllers if rule.findings == set() with input as {"source": {"gitops": {"substitutions": notes}}}
