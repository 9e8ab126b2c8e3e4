package fleetvet.rules.kudo.structure_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.structure as rule

test_a_quoted_boolean if {
	found := rule.findings with input as fixture.kudo_parameter({"required": "true"})
	fixture.messages(found) == {`required must be true or false, without quotes, but is "true" (KUDO refuses the package)`}
}

test_files[name] if {
	some name, [content, want] in {
		"no version": [{"parameters": []}, 0],
		"another version": [{"apiVersion": "kudo.dev/v1alpha1", "parameters": []}, 1],
		"a map of parameters": [{"parameters": {"A": {}}}, 1],
		"a word for an entry": [{"parameters": ["A"]}, 1],
		"a word for an enum": [{"parameters": [{"name": "A", "enum": "a"}]}, 1],
		"a list for a name": [{"parameters": [{"name": []}]}, 1],
		"a list for the file": [[], 1],
	}
	found := rule.findings with input as fixture.kudo_params(content, {})
	count(found) == want
}
