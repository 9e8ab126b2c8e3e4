package fleetvet.rules.metadata.nulls_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.nulls as rule

test_wording if {
	fields := {"spec": {"template": {"metadata": {"labels": {"a": null}}}}}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.messages(found) == {"a has no value (dropped)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"label of a template": [{"spec": {"template": {"metadata": {"labels": {"a": null}}}}}, ["labels[a]"]],
		"own label": [{"metadata": {"labels": {"a": null}}}, []],
	}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.ends(found) == want
}

test_a_pod[name] if {
	some name, [fields, want] in {
		"limit": [{"resources": {"limits": {"cpu": null}}}, ["limits.cpu"]],
		"argument": [{"args": [null]}, ["args[0]"]],
		"optional field": [{"args": null}, []],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.ends(found) == want
}
