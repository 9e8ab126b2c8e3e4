package fleetvet.rules.across.policy_secret_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.policy_secret as rule

together(documents) := fixture.repository("policy_secret", {"all.yaml": documents})

policy := fixture.allocation_policy({"connectionInfo": {"allocationEndpoints": ["eu"], "secretName": "client"}})

beside(name, fields) := together([policy, fixture.core("Secret", name, fields)])

test_no_key if {
	found := rule.findings with input as beside("client", {"data": {"tls.crt": ""}})
	fixture.messages(found) == {`Secret "client" has no tls.key (admitted, then each allocation from that cluster fails)`}
}

test_a_patch_may_add_the_key if {
	secret := fixture.core("Secret", "client", {"data": {"tls.crt": ""}})
	found := rule.findings with input as together([policy, secret, fixture.as_patch(secret)])
	found == set()
}

test_silent[name] if {
	some name, objects in {
		"complete": beside("client", {"data": {"tls.crt": ""}, "stringData": {"tls.key": ""}}),
		"empty": beside("client", {}),
		"not given": beside("other", {"data": {"a": ""}}),
	}
	rule.findings == set() with input as objects
}
