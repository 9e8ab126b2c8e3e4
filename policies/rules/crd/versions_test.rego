package fleetvet.rules.crd.versions_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.crd.versions as rule

test_message[want] if {
	some want, [resource, fault] in {
		`the CRD of A does not serve "a.b/v3"; it serves v1, v2`: [
			{"apiVersion": "a.b/v3", "kind": "A"},
			{"path": ["apiVersion"], "known": ["v1", "v2"]},
		],
		`the CRD of A does not serve "a.b/v3"; it serves no version`: [
			{"apiVersion": "a.b/v3", "kind": "A"},
			{"path": ["apiVersion"]},
		],
	}
	envelope := {"object": resource, "source": {"schema": {"unserved": [fault]}}}
	found := fixture.messages(rule.findings) with input as envelope
	[startswith(message, want) | some message in found] == [true]
}
