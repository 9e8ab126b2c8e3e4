package fleetvet.rules.autoscaler.url_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.url as rule

with_url(url) := fixture.autoscaler(fixture.webhook_policy({"url": url}))

test_bad_escape if {
	found := rule.findings with input as with_url("http://a/%zz")
	fixture.messages(found) == {`url "http://a/%zz" cannot be read: invalid URL escape "%zz" (refused on apply)`}
}

test_valid if {
	rule.findings == set() with input as with_url("http://[2001:db8::1]:8000/a%20b")
}
