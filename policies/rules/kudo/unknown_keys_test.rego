package fleetvet.rules.kudo.unknown_keys_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.unknown_keys as rule

test_suggests_the_key if {
	found := rule.findings with input as fixture.kudo_parameter({"defualt": "a"})
	fixture.messages(found) == {`unknown key "defualt"; did you mean "default"? (KUDO ignores it)`}
}

test_keys_match_in_any_case if {
	rule.findings == set() with input as fixture.kudo_parameter({"displayname": "a", "Default": "b"})
}

test_a_key_in_two_cases if {
	found := rule.findings with input as fixture.kudo_parameter({"default": "1", "Default": 2})
	fixture.messages(found) == {`key "Default" is also given as "default" (KUDO ignores it)`}
}
