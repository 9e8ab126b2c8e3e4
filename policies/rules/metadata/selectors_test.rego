package fleetvet.rules.metadata.selectors_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.selectors as rule

test_wording if {
	fields := {"operator": "In"}
	found := rule.findings with input as expression(fields)
	fixture.messages(found) == {"operator In needs at least one value (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"In without values": [{"operator": "In"}, ["[0].values"]],
		"In with a value": [{"operator": "In", "values": ["a"]}, []],
		"Exists with a value": [{"operator": "Exists", "values": ["a"]}, ["[0].values"]],
		"Exists": [{"operator": "Exists"}, []],
		"Gt is unknown here": [{"operator": "Gt"}, []],
	}
	found := rule.findings with input as expression(fields)
	fixture.ends(found) == want
}

test_nodes_gt_with_two_values if {
	term := {"preference": {"matchExpressions": [{"operator": "Gt", "values": ["1", "2"]}]}}
	fields := {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == ["[0].values"]
}

expression(fields) := fixture.workload({"spec": {"selector": {"matchExpressions": [fields]}}})
