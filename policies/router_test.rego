package fleetvet.router_test

import data.fleetvet.configured
import data.fleetvet.lib.fixture
import data.fleetvet.router

mode := ["spec", "volumes", 0, "secret", "defaultMode"]

octal := [{"path": mode, "text": "0620"}]

test_suppression[name] if {
	both := {"pod/file-modes", "yaml/duplicate-keys"}
	some name, [source, want] in {
		"nothing is suppressed": [{}, both],
		"a suppressed path drops every rule": [{"moot": [mode]}, set()],
		"a suppressed parent drops nothing": [{"moot": [["spec"]]}, both],
		"an exception drops only its own rule": [{"respelled": octal}, {"yaml/duplicate-keys"}],
		"a fault overrides suppression": [{"moot": [mode], "faults": [{"path": mode}]}, both],
		"a fault overrides an exception": [{"respelled": octal, "faults": [{"path": mode}]}, both],
	}
	raised := {{"rule": id, "path": mode} | some id in both}
	found := router.findings with input as {"source": source} with router.raised as raised
	{finding.rule | some finding in found} == want
}

test_data_reaches_the_engine_but_not_the_user if {
	rules := {"house/replicas": {"family": "house", "name": "replicas", "severity": "error", "partial": true}}
	settings := {"house": {"replicas": {"max": 2}}}
	envelope := fixture.with_settings(fixture.fleet({}), settings)

	routed := router.findings with input as envelope with configured.rules as rules
	[finding.data | some finding in routed] == [{"bound": "max", "value": "3"}]

	shown := data.fleetvet.findings with input as envelope.object
		with configured.rules as rules
		with configured.settings as settings
	[object.keys(finding) | some finding in shown] == [{"rule", "severity", "object", "field", "path", "msg"}]
}

test_a_finding_yields[name] if {
	some name, [other, want] in {
		"to an error at its path": [{"path": ["a"], "severity": "error"}, {"a/other"}],
		"to an error below": [{"path": ["a", "b"], "severity": "error"}, {"a/other"}],
		"not to an error above": [{"path": [], "severity": "error"}, {"a/other", "b/yields"}],
		"not to a warning": [{"path": ["a"], "severity": "warning"}, {"a/other", "b/yields"}],
		"not to its like": [{"path": ["a"], "severity": "error", "yields": true}, {"a/other", "b/yields"}],
	}
	yielding := {"rule": "b/yields", "path": ["a"], "severity": "error", "yields": true}
	raised := {object.union(other, {"rule": "a/other"}), yielding}
	found := router.findings with input as {} with router.raised as raised
	{finding.rule | some finding in found} == want
}
