package fleetvet.rules.references.target_port_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.target_port as rule

together(documents) := fixture.repository("references/target_port", {"all.yaml": documents})

to(port) := fixture.service({"ports": [object.union({"port": 80}, port)]})

api := fixture.deployment_with_container({"ports": [{"name": "api", "containerPort": 8400}]})

test_ports[name] if {
	fleet := fixture.fleet_with_game_server_spec({
		"ports": [{"name": "api", "containerPort": 7}],
		"template": {"metadata": {"labels": {"app": "arena"}}},
	})
	meshed := fixture.changed(api, {"spec": {"template": {"metadata": {"labels": {"sidecar.istio.io/inject": "true"}}}}})
	some name, [documents, want] in {
		"there": [[api, to({"targetPort": "api"})], []],
		"missing": [[api, to({"targetPort": "web"})], [`no TCP port named "web", only "api" (TCP)`]],
		"another protocol": [[api, to({"targetPort": "api", "protocol": "UDP"})], ["no UDP port"]],
		"a number": [[api, to({"targetPort": 9})], []],
		"in one of two": [[api, fixture.renamed(fixture.workload({}), "old"), to({"targetPort": "api"})], []],
		"no Pods given": [[to({"targetPort": "web"})], []],
		"perhaps injected": [[meshed, to({"targetPort": "web"})], []],
		"a GameServer's port": [[fleet, to({"targetPort": "api"})], ["without their names"]],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
