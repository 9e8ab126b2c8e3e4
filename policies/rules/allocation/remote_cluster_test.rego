package fleetvet.rules.allocation.remote_cluster_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.allocation.remote_cluster as rule

remote(fields) := fixture.allocation_policy({"connectionInfo": object.union({"allocationEndpoints": ["eu"]}, fields)})

test_warns[want] if {
	some want, fields in {
		"allocationEndpoints needs a secretName": {},
		"serverCa holds no PEM certificate": {"secretName": "a", "serverCa": base64.encode("change me")},
	}
	found := rule.findings with input as remote(fields)
	fixture.messages(found) == {concat(" ", [want, "(admitted, then each allocation from that cluster fails)"])}
}

test_complete if {
	rule.findings == set() with input as remote({"secretName": "a", "serverCa": base64.encode(fixture.certificate)})
}

test_the_local_cluster_needs_none if {
	rule.findings == set() with input as fixture.allocation_policy({"connectionInfo": {"namespace": "games"}})
}
