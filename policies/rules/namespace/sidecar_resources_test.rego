package fleetvet.rules.namespace.sidecar_resources_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.namespace.sidecar_resources as rule

test_sidecar[name] if {
	counted := fixture.under_quota(fixture.fleet({}), {"hard": {"limits.memory": "8Gi"}})
	installed := {"agones": {"sidecarResources": {"limits": {"memory": "64Mi"}}}}
	some name, [document, want] in {
		"a quota on limits": [counted, ["the sidecar that Agones adds sets no limits.memory"]],
		"set by the install": [fixture.with_settings(counted, installed), []],
		"filled in": [fixture.limited(counted, {"default": {"memory": "1Gi"}}), []],
		"below a min": [fixture.limited(fixture.fleet({}), {"min": {"cpu": "31m"}}), ["cpu request of 30m"]],
		"at a min": [fixture.limited(fixture.fleet({}), {"min": {"cpu": "30m"}}), []],
	}
	found := rule.findings with input as document
	fixture.says(found, want)
}
