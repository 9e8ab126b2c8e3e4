package fleetvet.rules.workload.strategy_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.strategy as rule

test_wording if {
	fields := {"spec": {"strategy": {"type": "Recreate", "rollingUpdate": {}}}}
	found := rule.findings with input as fixture.workload(fields)
	fixture.messages(found) == {"type Recreate takes no rollingUpdate (refused on apply)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"Recreate": [
			{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": {}}}},
			["strategy.rollingUpdate"],
		],
		"both zero": [
			{"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": "0%"}}}},
			["strategy.rollingUpdate"],
		],
		"one zero": [{"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": 0}}}}, []],
		"ready after the deadline": [{"spec": {"minReadySeconds": 600}}, ["spec.minReadySeconds"]],
		"DaemonSet with both": [
			{"kind": "DaemonSet", "spec": {"updateStrategy": {"rollingUpdate": {"maxSurge": 1}}}},
			["updateStrategy.rollingUpdate"],
		],
		"DaemonSet that surges": [
			{
				"kind": "DaemonSet",
				"spec": {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}},
			},
			[],
		],
	}
	found := rule.findings with input as fixture.workload(fields)
	fixture.ends(found) == want
}
