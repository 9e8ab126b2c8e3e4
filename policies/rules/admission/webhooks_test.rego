package fleetvet.rules.admission.webhooks_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.admission.webhooks as rule

test_cases[name] if {
	some name, [kind, fields, want] in cases
	found := rule.findings with input as fixture.built_in(kind, fields)
	fixture.last_steps(found) == want
}

cases := {
	"no address": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"clientConfig": {}, "admissionReviewVersions": ["v2", "v1"]}]},
		["clientConfig"],
	],
	"two addresses": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"clientConfig": {"url": "https://a", "service": {}}}]},
		["url"],
	],
	"bad URL": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"clientConfig": {"url": "https://a b"}}]},
		["url"],
	],
	"unknown version": [
		"ValidatingWebhookConfiguration",
		{"webhooks": [{"admissionReviewVersions": ["v2"]}]},
		["admissionReviewVersions"],
	],
}
