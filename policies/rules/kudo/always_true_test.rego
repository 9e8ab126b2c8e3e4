package fleetvet.rules.kudo.always_true_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.always_true as rule

test_in_a_package[name] if {
	some name, [content, how, want] in {
		"text": ["false", "condition", 1],
		"boolean": [false, "condition", 1],
		"empty": ["", "condition", 0],
		"compared": ["false", "comparison", 0],
	}
	found := rule.findings with input as fixture.with_source(
		fixture.kudo_parameter({"default": content}),
		fixture.kudo_use("SIZE", how),
	)
	count(found) == want
}

test_in_an_operator_version if {
	found := rule.findings with input as fixture.with_source(
		fixture.operator_version({"default": "false"}),
		fixture.kudo_use("SIZE", "condition"),
	)
	some finding in found
	startswith(finding.msg, `SIZE is "false", and line 7 of templates/app.yaml tests it as a condition (`)
}
