package fleetvet.rules.agones.recent_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.recent_fields as rule

test_wording if {
	given := fixture.fleet({"status": {"allocations": 0}})
	found := rule.findings with input as given
	fixture.messages(found) == {"allocations is new in Agones 1.59 (Agones 1.57 refuses it on apply)"}
}

test_status[name] if {
	some name, [minor, fields, want] in {
		"too early": [58, {"status": {"allocations": 0}}, ["status.allocations"]],
		"known": [59, {"status": {"allocations": 0}}, []],
		"stored": [58, {"metadata": {"resourceVersion": "1"}, "status": {"allocations": 0}}, []],
	}
	found := rule.findings with input as fixture.on_agones(fixture.fleet(fields), minor)
	fixture.ends(found) == want
}

test_wasm[name] if {
	some name, [minor, want] in {
		"too early": [52, ["policy.wasm"]],
		"known": [53, []],
	}
	found := rule.findings with input as fixture.on_agones(fixture.named(with_wasm), minor)
	fixture.ends(found) == want
}

with_wasm := {"apiVersion": "autoscaling.agones.dev/v1", "kind": "FleetAutoscaler", "spec": {"policy": {"wasm": {}}}}
