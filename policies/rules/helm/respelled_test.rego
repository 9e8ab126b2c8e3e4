package fleetvet.rules.helm.respelled_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.respelled as rule

test_landings[name] if {
	some name, [landing, key, want] in {
		"bare": [["1000000", "1e+06", "bare"], "size", 1],
		"embedded": [["1000000", "1e+06", "embedded"], "size", 1],
		"an error instead": [["1000000", "1e+06", "text"], "size", 0],
		"a mode": [["0644", "420", "bare"], "mode", 0],
		"a bound": [["4.10", "4.1", "embedded"], "bound", 0],
		"a tag": [["4.10", "4.1", "bare"], "tag", 1],
	}
	found := rule.findings with input as fixture.altered("helm-values", landing, {"key": key})
	count(found) == want
}
