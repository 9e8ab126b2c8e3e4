package fleetvet.rules.autoscaler.ca_bundle_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.ca_bundle as rule

with_bundle(bundle) := fixture.autoscaler(fixture.webhook_policy({"caBundle": bundle}))

test_not_a_certificate if {
	found := rule.findings with input as with_bundle(base64.encode("change me"))
	fixture.messages(found) == {"caBundle holds no PEM certificate (refused on apply)"}
}

test_accepted[name] if {
	some name, bundle in {"certificate": base64.encode(fixture.certificate), "empty": "", "left to the schema": "$CA"}
	rule.findings == set() with input as with_bundle(bundle)
}
