package fleetvet.rules.kudo.unknown_type_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.unknown_type as rule

test_suggests_the_type if {
	found := rule.findings with input as fixture.kudo_parameter({"type": "long"})
	fixture.messages(found) == {`type "long" does not exist; did you mean "integer"? (KUDO checks no value against it)`}
}

test_in_an_operator_version[name] if {
	some name, [type, want] in {
		"known": ["integer", 0],
		"capital": ["Integer", 1],
		"empty": ["", 0],
	}
	found := rule.findings with input as fixture.operator_version({"value-type": type})
	count(found) == want
}
