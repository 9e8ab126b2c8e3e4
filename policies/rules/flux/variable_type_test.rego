package fleetvet.rules.flux.variable_type_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.flux.variable_type as rule

noted(base, path, text, value) := fixture.with_source(base, {"gitops": {"substitutions": [{
	"path": path,
	"written": "${V}",
	"text": text,
	"retyped": value,
}]}})

config_map := fixture.core("ConfigMap", "site", {"data": {"COUNTRY": false}})

test_a_field_that_takes_a_string if {
	[finding] := sort(rule.findings) with input as noted(config_map, ["data", "COUNTRY"], "NO", false)
	startswith(finding.msg, `"${V}" becomes NO, which is read as the boolean false`)
}

test_a_version_that_loses_digits if {
	count(rule.findings) == 1 with input as noted(config_map, ["spec", "values", "tag"], "1.10", 1.1)
}

test_a_number_that_is_meant if {
	rule.findings == set() with input as noted(fixture.fleet({}), ["spec", "replicas"], "3", 3)
}
