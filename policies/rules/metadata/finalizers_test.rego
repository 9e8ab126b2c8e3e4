package fleetvet.rules.metadata.finalizers_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.finalizers as rule

test_wording if {
	fields := {"finalizers": ["cleanup"]}
	found := rule.findings with input as fixture.fleet_with_pod_metadata(fields)
	fixture.messages(found) == {concat(" ", [
		`finalizer "cleanup" needs a domain, as in example.com/cleanup`,
		"(the Fleet is admitted, then its Pod is refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"no domain": [{"finalizers": ["cleanup"]}, ["finalizers[0]"]],
		"a domain": [{"finalizers": ["a.io/cleanup"]}, []],
		"of Kubernetes": [{"finalizers": ["orphan"]}, []],
	}
	found := rule.findings with input as fixture.fleet_with_pod_metadata(fields)
	fixture.ends(found) == want
}

test_a_custom_resource[name] if {
	some name, [fields, want] in {
		"no domain": [{"metadata": {"finalizers": ["cleanup"]}}, []],
		"a space": [{"metadata": {"finalizers": ["clean up"]}}, ["finalizers[0]"]],
		"opposites": [{"metadata": {"finalizers": ["orphan", "foregroundDeletion"]}}, ["metadata.finalizers"]],
	}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.ends(found) == want
}

test_finalizer_of_a_namespace_needs_a_domain if {
	found := rule.findings with input as fixture.built_in("Namespace", {"spec": {"finalizers": ["kubernetes", "keep"]}})
	fixture.last_steps(found) == [1]
}
