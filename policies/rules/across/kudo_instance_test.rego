package fleetvet.rules.across.kudo_instance_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.kudo_instance as rule

together(documents) := fixture.repository("kudo_instance", {"all.yaml": documents})

test_enum_is_exact_text if {
	found := rule.findings with input as together(fixture.instance_of({"enum": ["1.0"]}, {"SIZE": "1"}))
	fixture.messages(found) == {`SIZE "1" is not in the enum ["1.0"] (KUDO denies the Instance)`}
}

test_values[name] if {
	some name, [parameter, given, want] in {
		"an integer": [{"value-type": "integer"}, {"SIZE": "5"}, 0],
		"no integer": [{"value-type": "integer"}, {"SIZE": "1e6"}, 1],
		"empty": [{"value-type": "integer"}, {"SIZE": ""}, 0],
		"a list as text": [{"value-type": "array"}, {"SIZE": "[a]"}, 0],
		"no list": [{"value-type": "array"}, {"SIZE": "a,b"}, 1],
		"not said to be required": [{}, {}, 0],
		"required": [{"required": true}, {}, 1],
		"required and empty": [{"required": true}, {"SIZE": ""}, 1],
		"required with a default": [{"required": true, "default": ""}, {}, 0],
		"a bad default": [{"value-type": "integer", "default": "x"}, {}, 0],
		"a bad default that is copied": [{"value-type": "integer", "default": "x", "immutable": true}, {}, 1],
	}
	found := rule.findings with input as together(fixture.instance_of(parameter, given))
	count(found) == want
}
