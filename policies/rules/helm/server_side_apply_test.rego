package fleetvet.rules.helm.server_side_apply_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.helm.server_side_apply as rule

installed(spec) := {
	"object": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec},
	"source": {"role": "object", "applied": {"tool": "helm"}},
}

with_ports(ports) := installed({"containers": [{"name": "a", "image": "a", "ports": ports}]})

test_a_port_twice if {
	found := rule.findings with input as with_ports([{"containerPort": 80}, {"containerPort": 80, "protocol": "TCP"}])
	fixture.messages(found) == {"port 80/TCP is listed twice (Helm 4's server-side apply refuses it)"}
}

test_one_number_with_two_protocols if {
	rule.findings == set() with input as with_ports([{"containerPort": 80}, {"containerPort": 80, "protocol": "UDP"}])
}

test_a_pull_secret_twice if {
	found := rule.findings with input as installed({"imagePullSecrets": [{"name": "a"}, {"name": "b"}, {"name": "a"}]})
	{finding.path | some finding in found} == {["spec", "imagePullSecrets", 2]}
}

test_only_a_generated_name if {
	named := object.union(installed({}), {"object": {"metadata": {"generateName": "a-"}}})
	rule.findings == set() with input as named

	found := rule.findings with input as json.remove(named, ["object/metadata/name"])
	fixture.messages(found) == {"the object has no name (Helm 4's server-side apply refuses it)"}
}

test_a_variable_that_extends_itself if {
	env := [{"name": "A", "value": "a"}, {"name": "A", "value": "$(A):b"}]
	found := rule.findings with input as installed({"containers": [{"name": "a", "image": "a", "env": env}]})
	fixture.messages(found) == {`variable "A" is set twice (Helm 4's server-side apply refuses it)`}
}
