package fleetvet.rules.admission.gatekeeper_test

import data.fleetvet.rules.admission.gatekeeper as rule

test_only_gatekeepers_refusals_are_reported if {
	refusals := {"cel": [{"path": [], "detail": "other"}], "gatekeeper": [{"path": ["spec"], "detail": "no such field"}]}
	found := rule.findings with input as {"object": {}, "source": {"refusals": refusals}}
	found == {{"path": ["spec"], "msg": "no such field"}}
}
