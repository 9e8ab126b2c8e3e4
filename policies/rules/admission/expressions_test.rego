package fleetvet.rules.admission.expressions_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.admission.expressions as rule

test_only_the_api_servers_refusals_are_reported if {
	refusals := {"cel": [{"path": ["spec"], "detail": "no such name"}], "gatekeeper": [{"path": [], "detail": "other"}]}
	found := fixture.messages(rule.findings) with input as {"object": {}, "source": {"refusals": refusals}}
	[message | some message in found] == ["no such name (refused on apply)"]
}
