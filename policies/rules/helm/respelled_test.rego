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

test_places[name] if {
	some name, [landing, at, want] in {
		"a version": [["1.10", "1.1", "bare"], ["spec", "version"], 1],
		"a whole float": [["1.0", "1", "quoted"], ["data", "SAMPLING"], 1],
		"a ratio in a string": [["0.50", "0.5", "text"], ["args", 0], 1],
		"a bare ratio": [["0.50", "0.5", "bare"], ["spec", "ratio"], 0],
		"a whole float as a quantity": [["1.0", "1", "quoted"], ["limits", "cpu"], 0],
		"refused as an env value": [["1000000", "1e+06", "bare"], ["env", 0, "value"], 0],
		"refused as a label": [["1000000", "1e+06", "bare"], ["metadata", "labels", "build"], 0],
	}
	found := rule.findings with input as fixture.altered("helm-values", landing, {"at": at})
	count(found) == want
}
