package fleetvet.rules.agones.sidecar_token_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.sidecar_token as rule

test_false if {
	found := rule.findings with input as fixture.fleet_with_pod_spec({"automountServiceAccountToken": false})
	fixture.places(found) == {fixture.in_pod(["automountServiceAccountToken"])}
}

test_true if {
	rule.findings == set() with input as fixture.fleet_with_pod_spec({"automountServiceAccountToken": true})
}

test_an_ordinary_pod_has_no_sidecar if {
	rule.findings == set() with input as fixture.pod({"automountServiceAccountToken": false})
}
