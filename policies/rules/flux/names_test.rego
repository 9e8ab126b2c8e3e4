package fleetvet.rules.flux.names_test

import data.fleetvet.rules.flux.names as rule

letters(size) := concat("", ["a" | some _ in numbers.range(1, size)])

paths(name) := {found.path | some found in findings} if {
	findings := rule.findings with input.object as {
		"apiVersion": "helm.toolkit.fluxcd.io/v2",
		"kind": "HelmRelease",
		"metadata": {"name": name},
	}
}

test_takes_the_longest_name if paths(letters(63)) == set()

test_reports_the_name if paths(letters(64)) == {["metadata", "name"]}

test_leaves_a_variable if paths(concat("", [letters(60), "${NAME}"])) == set()
