package fleetvet.rules.workload.config_data_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.config_data as rule

test_wording if {
	fields := {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a/b": "c"}}
	found := rule.findings with input as fixture.named(fields)
	fixture.messages(found) == {`key "a/b" is not a key of letters, digits, "-", "_" and "." (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"slash in a key": [{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a/b": "c"}}, ["data[a/b]"]],
		"key twice": [
			{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b"}, "binaryData": {"a": "YQ=="}},
			["binaryData.a"],
		],
		"1 MiB": [
			{
				"apiVersion": "v1",
				"kind": "Secret",
				"stringData": {"a": fixture.letters(999999), "b": fixture.letters(48577)},
			},
			[],
		],
		"one byte more": [
			{
				"apiVersion": "v1",
				"kind": "Secret",
				"stringData": {"a": fixture.letters(999999), "b": fixture.letters(48578)},
			},
			["stringData.a"],
		],
	}
	found := rule.findings with input as fixture.named(fields)
	fixture.ends(found) == want
}
