package fleetvet.rules.kudo.text_for_map_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.text_for_map as rule

test_defaults[name] if {
	some name, [content, want] in {
		"text": ["a: b", 1],
		"empty": ["", 0],
		"a map": [{"a": "b"}, 0],
	}
	found := rule.findings with input as fixture.kudo_parameter({"type": "map", "default": content})
	count(found) == want
}
