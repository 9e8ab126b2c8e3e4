package fleetvet.rules.metadata.names_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.names as rule

test_wording if {
	fields := {"metadata": {"name": fixture.letters(64)}}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.messages(found) == {concat(" ", [
		`name "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" has 64 characters; the limit for`,
		"a Fleet is 63, so cut 1",
		"(refused on apply)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"64 characters": [{"metadata": {"name": fixture.letters(64)}}, ["metadata.name"]],
		"63 characters": [{"metadata": {"name": fixture.letters(63)}}, []],
		"dots": [{"metadata": {"name": "a.b"}}, []],
		"capitals": [{"metadata": {"name": "Arena"}}, ["metadata.name"]],
		"no name": [{"metadata": {"name": null}}, ["metadata.name"]],
		"long prefix": [{"metadata": {"name": null, "generateName": fixture.letters(100)}}, []],
		"illegal prefix": [{"metadata": {"name": null, "generateName": "a_"}}, ["metadata.generateName"]],
		"namespace with a dot": [{"metadata": {"namespace": "a.b"}}, ["metadata.namespace"]],
	}
	found := rule.findings with input as fixture.fleet(fields)
	fixture.ends(found) == want
}

test_other_kinds[name] if {
	some name, [fields, want] in {
		"CronJob of 52": [
			{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": fixture.letters(52)}},
			[],
		],
		"CronJob of 53": [
			{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": fixture.letters(53)}},
			["metadata.name"],
		],
		"Service with a digit first": [
			{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "1a"}},
			["metadata.name"],
		],
		"Role with colons": [
			{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "A:b"}},
			[],
		],
		"Role with a slash": [
			{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "a/b"}},
			["metadata.name"],
		],
		"known custom resource": [
			{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "A"}},
			["metadata.name"],
		],
		"settings of a controller": [
			{"apiVersion": "config.kubeflow.org/v1", "kind": "KatibConfig", "metadata": null},
			[],
		],
		"unknown kind": [
			{"apiVersion": "backstage.io/v1alpha1", "kind": "Component", "metadata": {"name": "A"}},
			[],
		],
		"namespace that is cleared": [
			{"apiVersion": "v1", "kind": "Namespace", "metadata": {"namespace": "A"}},
			[],
		],
	}
	found := rule.findings with input as fixture.named(fields)
	fixture.ends(found) == want
}

test_a_prefix_of_the_wrong_type_counts_as_missing if {
	scaled := {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"generateName": 7}}
	found := rule.findings with input as fixture.envelope(scaled)
	fixture.ends(found) == ["metadata.name"]
}

test_service_name_by_release[name] if {
	some name, [minor, fields, want] in {
		"a letter first": [35, {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "1a"}}, 1],
		"relaxed": [36, {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "1a"}}, 0],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.named(fields), minor)
	count(found) == want
}

test_limit_range_needs_no_name if {
	found := rule.findings with input as fixture.envelope({"apiVersion": "v1", "kind": "LimitRange"})
	found == set()
}
