package fleetvet.rules.metadata.derived_names_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.derived_names as rule

test_wording if {
	fields := {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": fixture.letters(53)}}
	found := rule.findings with input as fixture.named(fields)
	fixture.messages(found) == {concat(" ", [
		"name has 53 characters, but a revision hash is added to it in a label, so the limit is 52: cut 1",
		"character",
		"(admitted, then its Pods are refused)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"StatefulSet of 53": [
			{"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": fixture.letters(53)}},
			["metadata.name"],
		],
		"StatefulSet of 52": [
			{"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": fixture.letters(52)}},
			[],
		],
		"ScaledObject of 55": [
			{
				"apiVersion": "keda.sh/v1alpha1",
				"kind": "ScaledObject",
				"metadata": {"name": fixture.letters(55)},
			},
			["metadata.name"],
		],
		"ScaledObject of 54": [
			{
				"apiVersion": "keda.sh/v1alpha1",
				"kind": "ScaledObject",
				"metadata": {"name": fixture.letters(54)},
			},
			[],
		],
		"named HPA": [
			{
				"apiVersion": "keda.sh/v1alpha1",
				"kind": "ScaledObject",
				"metadata": {"name": fixture.letters(63)},
				"spec": {"advanced": {"horizontalPodAutoscalerConfig": {"name": "a"}}},
			},
			[],
		],
	}
	found := rule.findings with input as fixture.named(fields)
	fixture.ends(found) == want
}

test_prometheus[name] if {
	some name, [fields, want] in {
		"Prometheus of 41": [
			{
				"apiVersion": "monitoring.coreos.com/v1",
				"kind": "Prometheus",
				"metadata": {"name": fixture.letters(41)},
			},
			[],
		],
		"10 shards": [
			{
				"apiVersion": "monitoring.coreos.com/v1",
				"kind": "Prometheus",
				"metadata": {"name": fixture.letters(33)},
				"spec": {"shards": 10},
			},
			[],
		],
		"11 shards": [
			{
				"apiVersion": "monitoring.coreos.com/v1",
				"kind": "Prometheus",
				"metadata": {"name": fixture.letters(33)},
				"spec": {"shards": 11},
			},
			["metadata.name"],
		],
		"another group": [
			{"apiVersion": "example.com/v1", "kind": "Prometheus", "metadata": {"name": fixture.letters(63)}},
			[],
		],
	}
	found := rule.findings with input as fixture.named(fields)
	fixture.ends(found) == want
}
