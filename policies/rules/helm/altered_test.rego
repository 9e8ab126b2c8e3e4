package fleetvet.rules.helm.altered_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.altered as rule

test_says_where_it_lands if {
	found := rule.findings with input as fixture.altered("helm-values", ["1.10", "1.1", "text"], {
		"quotable": true,
		"at": ["data", "size"],
	})
	found == {{
		"path": ["size"],
		"msg": "size 1.10 lands in app.yaml as 1.1, at data.size (inside a string, so it is stored that way)",
		"fix": "Put the value in quotes.",
		"quote": true,
	}}
}

test_landings[name] if {
	some name, [landing, more, want] in {
		"quoted": [["1000000", "1e+06", "quoted"], {}, 1],
		"bare": [["1000000", "1e+06", "bare"], {}, 0],
		"embedded": [["1000000", "1e+06", "embedded"], {}, 0],
		"a quantity": [["1000000", "1e+06", "quoted"], {"at": ["limits", "memory"]}, 0],
		"a part of a quantity": [["1000000", "1e+06", "text"], {"at": ["limits", "memory"]}, 1],
		"a last zero before a unit": [["1.50", "1.5", "text"], {"at": ["limits", "memory"]}, 0],
		"a whole float": [["1.0", "1", "quoted"], {}, 0],
		"a whole float as a tag": [["1.0", "1", "quoted"], {"key": "tag"}, 1],
		"a whole float in a version": [["1.0", "1", "quoted"], {"at": ["labels", "version"]}, 1],
		"a whole float in text": [["1.0", "1", "text"], {}, 1],
		"a ratio": [["0.50", "0.5", "text"], {}, 0],
		"a threshold": [["80.0", "80", "text"], {"key": "cpuThreshold"}, 0],
		"an early version": [["0.50", "0.5", "text"], {"key": "tag"}, 1],
		"an early version in an image": [["0.50", "0.5", "text"], {"at": ["containers", 0, "image"]}, 1],
		"zero": [["1000000", "0", "bare"], {}, 1],
		"a true zero": [["0.0", "0", "bare"], {}, 0],
		"lost digits": [["9007199254740993", "9007199254740992", "bare"], {"lossy": true}, 1],
	}
	found := rule.findings with input as fixture.altered("helm-values", landing, more)
	count(found) == want
}

test_wording[want] if {
	some want, landing in {
		"as 1e+06, at spec.size (inside a string, so it is refused, or stored that way)": ["1000000", "1e+06", "quoted"],
		"(printf has no verb for it)": ["5", "%!(EXTRA float64=5)", "text"],
	}
	[finding] := [one | some one in rule.findings] with input as fixture.altered("helm-values", landing, {})
	endswith(finding.msg, want)
}

test_app_version[name] if {
	some name, [written, kept, want] in {
		"changed": ["1.10", "1.1", 1],
		"kept": ["1.2", "1.2", 0],
	}
	found := rule.findings with input as {"source": {
		"role": "helm-chart",
		"spellings": [fixture.spelling(["appVersion"], written, kept)],
	}}
	count(found) == want
}

test_a_round_number_beyond_int64[name] if {
	some name, [landing, want] in {
		"the same number in YAML inside a string": [["50000000000000000000", "5e+19", "embedded"], 0],
		"with digits lost": [["50000000000000000001", "5e+19", "embedded"], 1],
		"converted": [["50000000000000000000", "-9223372036854775808", "embedded"], 1],
		"in a field, which may be an int64": [["50000000000000000000", "5e+19", "bare"], 1],
	}
	found := rule.findings with input as fixture.altered("helm-values", landing, {"lossy": true})
	count(found) == want
}
