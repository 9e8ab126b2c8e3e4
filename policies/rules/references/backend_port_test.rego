package fleetvet.rules.references.backend_port_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.backend_port as rule

together(documents) := fixture.repository("references/backend_port", {"all.yaml": documents})

web := fixture.service({"ports": [{"name": "web", "port": 80, "targetPort": 8080}]})

ingress(port, spec) := fixture.named({
	"apiVersion": "networking.k8s.io/v1",
	"kind": "Ingress",
	"spec": object.union({"defaultBackend": {"service": {"name": "arena", "port": port}}}, spec),
})

route(port) := fixture.named({
	"apiVersion": "gateway.networking.k8s.io/v1",
	"kind": "HTTPRoute",
	"spec": {"rules": [{"backendRefs": [{"name": "arena", "port": port}]}]},
})

test_ports[name] if {
	external := fixture.changed(web, {"spec": {"type": "ExternalName"}})
	some name, [documents, want] in {
		"by number": [[web, ingress({"number": 80}, {})], []],
		"by name": [[web, ingress({"name": "web"}, {})], []],
		"a wrong name": [[web, ingress({"name": "http"}, {})], [`no port "http", only 80 (web)`]],
		"the targetPort": [[web, ingress({"number": 8080}, {})], ["no port 8080"]],
		"which nginx takes": [[web, ingress({"number": 8080}, {"ingressClassName": "nginx"})], []],
		"an external name": [[external, ingress({"number": 443}, {})], []],
		"a route": [[web, route(8080)], ["no port 8080"]],
		"a right route": [[web, route(80)], []],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
