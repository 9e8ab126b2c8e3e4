package fleetvet.rules.schema.unrecognized_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.schema.required
import data.fleetvet.rules.schema.unknown_fields
import data.fleetvet.rules.schema.unrecognized as rule
import data.fleetvet.rules.schema.values

release(spec) := fixture.widget({
	"apiVersion": "helm.toolkit.fluxcd.io/v2",
	"kind": "HelmRelease",
	"spec": object.union({"interval": "1h", "chartRef": {"kind": "OCIRepository", "name": "arena"}}, spec),
})

errors := (unknown_fields.findings | values.findings) | required.findings

test_what_may_be_newer_is_only_a_warning[path] if {
	some path, spec in {
		["spec", "canary"]: {"canary": true},
		["spec", "chartRef", "kind"]: {"chartRef": {"kind": "ChartBundle"}},
	}
	fixture.places(rule.findings) == {path} with input as release(spec)
	errors == set() with input as release(spec)
}

test_a_mistake_is_an_error_that_covers_the_warning[path] if {
	some path, spec in {
		["spec", "suspnd"]: {"suspnd": true},
		["spec", "createNamespace"]: {"createNamespace": true},
		["spec", "chartRef", "kind"]: {"chartRef": {"kind": "OciRepository"}},
		["spec", "timeout"]: {"timeout": ""},
	}
	[finding] := sort(errors) with input as release(spec)
	path in finding.covers
}

test_an_empty_text_is_missing_only_where_the_crd_refuses_it if {
	project := fixture.widget({
		"apiVersion": "argoproj.io/v1alpha1",
		"kind": "AppProject",
		"spec": {"clusterResourceWhitelist": [{"group": "", "kind": "Namespace"}, {"kind": "Node"}]},
	})
	fixture.places(errors) == {["spec", "clusterResourceWhitelist", 1, "group"]} with input as project
	fixture.places(errors) == {["spec", "interval"]} with input as release({"interval": ""})
}

test_other_kinds_and_patch_directives_are_left_alone if {
	rule.findings == set() with input as fixture.fleet({"spec": {"canary": true, "scheduling": "Random"}})
	rule.findings == set() with input as release({"$patch": "replace"})
}
