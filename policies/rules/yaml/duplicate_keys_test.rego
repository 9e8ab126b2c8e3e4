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
