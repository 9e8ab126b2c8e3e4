package fleetvet.rules.admission.wildcards_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.admission.wildcards as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"groups": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"rules": [{"apiGroups": ["*", "apps"], "apiVersions": ["*"]}]}]},
		["apiGroups"],
	],
	"subresource": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"rules": [{"resources": ["*", "pods/log"]}]}]},
		[],
	],
	"resource": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"rules": [{"resources": ["*", "pods"]}]}]},
		[1],
	],
	"everything": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"rules": [{"resources": ["pods", "*/*"]}]}]},
		[0],
	],
	"all subresources": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"rules": [{"resources": ["pods/*", "pods/log"]}]}]},
		[1],
	],
}
