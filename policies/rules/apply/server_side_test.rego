package fleetvet.rules.apply.server_side_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.apply.server_side as rule

applied(method, metadata, env) := {
	"object": {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [{"env": env}]}},
	"source": {"role": "object", "applied": {"tool": "flux", "method": method}},
}

twice := [{"name": "A", "value": "a"}, {"name": "A", "value": "b"}]

test_a_variable_twice if {
	found := rule.findings with input as applied("server-side", {"name": "a"}, twice)
	fixture.messages(found) == {`variable "A" is set twice (refused by server-side apply)`}
}

test_client_side_apply_takes_it if rule.findings == set() with input as applied("client-side", {"name": "a"}, twice)

test_only_a_generated_name if {
	found := rule.findings with input as applied("server-side", {"generateName": "a-"}, [])
	fixture.messages(found) == {"the object has no name (refused by server-side apply)"}
}
