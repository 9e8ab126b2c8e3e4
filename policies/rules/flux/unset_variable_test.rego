package fleetvet.rules.flux.unset_variable_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.flux.unset_variable as rule

noted(note) := {"source": {"gitops": {"substitutions": [object.union({"path": ["data", "a"]}, note)]}}}

test_suggests_a_name if {
	found := rule.findings with input as noted({"written": "${REGOIN}", "unset": ["REGOIN"], "set": ["REGION"]})
	some msg in fixture.messages(found)
	startswith(msg, `no value is set for ${REGOIN}; did you mean "REGION"?`)
}

test_silent[name] if {
	some name, note in {
		"all are set": {"written": "${REGION}"},
		"a script's own variable": {"written": "dir=/tmp\nls ${dir}", "unset": ["dir"]},
	}
	rule.findings == set() with input as noted(note)
}
