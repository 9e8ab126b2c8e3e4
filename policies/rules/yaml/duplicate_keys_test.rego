package fleetvet.rules.yaml.duplicate_keys_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.yaml.duplicate_keys as rule

test_names_the_first_line if {
	source := {"duplicates": [{"path": ["spec", "replicas"], "line": 6}]}
	found := rule.findings with input as fixture.with_source(fixture.fleet({}), source)
	found == {{
		"path": ["spec", "replicas"],
		"key": true,
		"msg": `key "replicas" is given twice, first on line 6 (the first value is lost)`,
	}}
}

test_gives_no_line_of_rendered_text if {
	source := {"rendered": true, "duplicates": [{"path": ["spec"], "line": 6}]}
	found := rule.findings with input as fixture.with_source(fixture.fleet({}), source)
	fixture.messages(found) == {`key "spec" is given twice (the first value is lost)`}
}

test_loses_nothing_if_the_values_are_the_same if {
	source := {"duplicates": [{"path": ["spec"], "line": 6, "same": true}]}
	found := rule.findings with input as fixture.with_source(fixture.fleet({}), source)
	fixture.messages(found) == {concat(" ", [
		`key "spec" is given twice with the same value, first on line 6`,
		"(strict readers, such as kustomize and Flux, refuse the file)",
	])}
}

test_names_the_spellings_that_collide if {
	source := {
		"duplicates": [{"path": ["true"], "line": 6, "same": false}],
		"retyped_keys": [{"path": ["true"], "text": "on"}, {"path": ["true"], "text": "yes"}],
	}
	found := rule.findings with input as fixture.with_source(fixture.widget({}), source)
	fixture.messages(found) == {concat(" ", [
		`key "true" is given twice, first on line 6; that is how YAML reads an unquoted on or yes`,
		"(the first value is lost)",
	])}
}
