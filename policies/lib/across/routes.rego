# The Services to which the current Ingress or Gateway API route sends requests.
package fleetvet.lib.across.routes

import data.fleetvet.lib.across.references
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {name, namespace, port, port_path} of each backend that gives a port, as a name or a number.
backends contains {"name": one.name, "namespace": one.namespace, "port": port, "port_path": path} if {
	views.resource.kind in {"GRPCRoute", "HTTPRoute", "Ingress", "TCPRoute", "TLSRoute", "UDPRoute"}
	some one in references.of_object
	one.kind == "Service"
	some steps in [["port"], ["port", "name"], ["port", "number"]]
	path := array.concat(paths.parent(one.path), steps)
	port := object.get(views.resource, path, "")
	type_name(port) in {"number", "string"}
	not port in {"", 0}
}
