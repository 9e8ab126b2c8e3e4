package fleetvet.rules.autoscaler.endpoint_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.endpoint as rule

test_wording[want] if {
	some want, webhook in {
		"either url or service is required (refused on apply)": {},
		"url and service cannot both be given (refused on apply)": {"url": "", "service": {}},
		`url "" does not start with http:// or https:// and a host (admitted, then each sync fails)`: {"url": ""},
		"the service has no name (admitted, then each sync fails)": {"service": {"path": "scale"}},
		"port 65536 must be from 1 to 65535 (admitted, then each sync fails)": {"service": {"name": "a", "port": 65536}},
	}
	found := rule.findings with input as fixture.autoscaler(fixture.webhook_policy(webhook))
	fixture.messages(found) == {want}
}

test_accepted[name] if {
	some name, webhook in {"url": {"url": "HTTPS://scaler.example"}, "service": {"service": {"name": "a", "port": 65535}}}
	rule.findings == set() with input as fixture.autoscaler(fixture.webhook_policy(webhook))
}

test_wasm_source_inside_a_schedule if {
	policy := fixture.scheduled({"type": "Wasm", "wasm": {"from": {"url": {}}}})
	found := rule.findings with input as fixture.autoscaler(policy)
	found == {{
		"path": ["spec", "policy", "schedule", "policy", "wasm", "from", "url"],
		"msg": "either url or service is required (admitted, then each sync fails while the schedule is active)",
	}}
}

test_https_without_a_bundle if {
	autoscaler := fixture.autoscaler(fixture.webhook_policy({"url": "https://scaler.example"}))
	found := rule.findings with input as fixture.on_agones(autoscaler, 53)
	fixture.messages(found) == {"in Agones 1.53 an https url needs a caBundle (refused on apply)"}
	rule.findings == set() with input as fixture.on_agones(autoscaler, 54)
}
