package fleetvet.rules.pod.scheduling_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.scheduling as rule

test_wording if {
	fields := {"topologySpreadConstraints": [
		{"topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"},
		{"topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"},
	]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {`topologyKey "a" is given twice with the same whenUnsatisfiable (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"spread twice": [
			{"topologySpreadConstraints": [
				{"topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"},
				{"topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"},
			]},
			["topologySpreadConstraints[1]"],
		],
		"soft minDomains": [
			{"topologySpreadConstraints": [{"minDomains": 2, "whenUnsatisfiable": "ScheduleAnyway"}]},
			["[0].minDomains"],
		],
		"keys without a selector": [
			{"topologySpreadConstraints": [{"matchLabelKeys": ["a"]}]},
			["[0].matchLabelKeys"],
		],
		"gated on a node": [{"nodeName": "a", "schedulingGates": [{"name": "a"}]}, ["spec.nodeName"]],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_label_keys[name] if {
	some name, [fields, want] in {
		"selected twice": [
			{
				"metadata": {"labels": {"a": "b"}},
				"spec": {"topologySpreadConstraints": [{"matchLabelKeys": ["a"], "labelSelector": {"matchLabels": {"a": "b"}}}]},
			},
			["matchLabelKeys[0]"],
		],
		"merged by the cluster": [
			{
				"metadata": {"labels": {"a": "b"}, "resourceVersion": "7"},
				"spec": {"topologySpreadConstraints": [{
					"matchLabelKeys": ["a"],
					"labelSelector": {"matchExpressions": [{"key": "a"}]},
				}]},
			},
			[],
		],
	}
	found := rule.findings with input as fixture.pod_with(fields)
	fixture.ends(found) == want
}

test_only_required_node_affinity_has_its_values_checked if {
	term := {"matchExpressions": [{"values": ["-"]}]}
	found := rule.findings with input as fixture.pod({"affinity": {"nodeAffinity": {
		"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]},
		"preferredDuringSchedulingIgnoredDuringExecution": [{"preference": term}],
	}}})
	[finding.path[3] | some finding in found] == ["requiredDuringSchedulingIgnoredDuringExecution"]
}
