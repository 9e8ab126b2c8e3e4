package fleetvet.rules.flux.names_test

import data.fleetvet.rules.flux.names as rule

letters(size) := concat("", ["a" | some _ in numbers.range(1, size)])

named(name) := {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": name}}

test_takes_the_longest_name if rule.findings == set() with input.object as named(letters(63))

test_reports_the_name if {
	[found] := sort(rule.findings) with input.object as named(letters(64))
	found.path == ["metadata", "name"]
}

test_leaves_a_variable if rule.findings == set() with input.object as named(concat("", [letters(60), "${NAME}"]))
