package fleetvet.rules.pod.resource_claims_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.resource_claims as rule

test_wording if {
	fields := {"containers": [{"resources": {"claims": [{"name": "a"}]}}]}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {`resourceClaims has no entry named "a" (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"not declared": [{"containers": [{"resources": {"claims": [{"name": "a"}]}}]}, ["[0].name"]],
		"no source": [{"resourceClaims": [{"name": "a"}]}, ["resourceClaims[0]"]],
		"two requests": [
			{
				"resourceClaims": [{"name": "a", "resourceClaimName": "a"}],
				"containers": [{"resources": {"claims": [{"name": "a", "request": "b"}, {"name": "a", "request": "c"}]}}],
			},
			[],
		],
		"a request and the whole": [
			{
				"resourceClaims": [{"name": "a", "resourceClaimName": "a"}],
				"containers": [{"resources": {"claims": [{"name": "a", "request": "b"}, {"name": "a"}]}}],
			},
			["[1].name"],
		],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}
