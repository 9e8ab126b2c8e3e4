package fleetvet.rules.yaml.merge_order_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.yaml.merge_order as rule

test_names_the_line_that_is_lost if {
	source := {"merged_over": [{"path": ["data", "tier"], "line": 9}]}
	found := rule.findings with input as fixture.with_source(fixture.widget({}), source)
	found == {{
		"path": ["data", "tier"],
		"msg": `a merge key (<<) overrides "tier", which is written above it on line 9 (kubectl sends this value instead)`,
	}}
}
