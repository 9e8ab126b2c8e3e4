package fleetvet.rules.autoscaler.feature_gates_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.feature_gates as rule

wasm := {"type": "Wasm", "wasm": {}}

test_each_gate[type] if {
	some type, [gate, policy] in {
		"Wasm": ["WasmAutoscaler", wasm],
		"Counter": ["CountsAndLists", fixture.counter_policy({})],
		"Schedule": ["ScheduledAutoscaler", fixture.schedule_policy({})],
		"Chain": ["ScheduledAutoscaler", fixture.chain_policy([fixture.schedule_policy({})])],
	}
	found := rule.findings with input as fixture.with_gates(fixture.autoscaler(policy), {gate: false})
	want := sprintf("type %s needs the feature gate %s, which is off (refused on apply)", [type, gate])
	fixture.messages(found) == {want}
	rule.findings == set() with input as fixture.with_gates(fixture.autoscaler(policy), {gate: true})
}

test_inside_a_schedule_it_fails_later if {
	some finding in rule.findings with input as fixture.autoscaler(fixture.scheduled(wasm))
	endswith(finding.msg, "(admitted, then each sync fails while the schedule is active)")
}
