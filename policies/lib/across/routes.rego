# The Services to which the current Ingress or Gateway API route sends requests.
package fleetvet.lib.across.routes

import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {kind, name, path}, with "namespace" if it is given, and with {port, port_path} if a port is.
# A port is a name or a number.
backends contains object.union({"kind": "Service", "name": name, "path": paths.below(backend, ["name"])}, port) if {
	some backend in views.nodes.IngressServiceBackend

	# AWS' controller takes the backend from an annotation then.
	not backend.value.port.name == "use-annotation"
	name := backend.value.name
	port := object.union_n([{"port": value, "port_path": paths.below(backend, ["port", field])} |
		some field, value in object.get(backend.value, "port", {})
		not value in {"", 0}
	])
}

backends contains object.union_n([{"kind": "Service", "name": backend.name, "path": name_path}, namespace, port]) if {
	views.resource.kind in {"GRPCRoute", "HTTPRoute", "TCPRoute", "TLSRoute", "UDPRoute"}
	startswith(views.resource.apiVersion, "gateway.networking.k8s.io/")
	some i, j
	backend := views.resource.spec.rules[i].backendRefs[j]
	is_string(backend.name)
	[object.get(backend, "group", ""), object.get(backend, "kind", "Service")] == ["", "Service"]
	path := ["spec", "rules", i, "backendRefs", j]
	name_path := array.concat(path, ["name"])
	namespace := {"namespace": backend.namespace | is_string(backend.namespace)}
	port := object.union_n([{"port": backend.port, "port_path": array.concat(path, ["port"])} | is_number(backend.port)])
}
