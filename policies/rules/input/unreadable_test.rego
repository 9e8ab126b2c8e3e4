package fleetvet.rules.input.unreadable_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.input.unreadable as rule

test_reports_what_the_reader_could_not_send if {
	fault := {"path": ["spec", "replicas"], "msg": ".inf is not a finite number"}
	found := rule.findings with input as fixture.with_source(fixture.fleet({}), {"faults": [fault]})
	found == {object.union(fault, {"covers": [["spec", "replicas"]]})}
}

test_silent_without_faults if {
	rule.findings == set() with input as fixture.fleet({})
}
