# METADATA
# title: A Service should have the port that an Ingress or a route sends to
# description: |
#   A backend names the Service's own `port` or that port's `name`, and not the `targetPort`. ingress-nginx takes the
#   `targetPort` too, so an Ingress whose class mentions nginx may use it.
# custom:
#   severity: warning
#   fix: Use the number or the name of one of the Service's ports.
package fleetvet.rules.references.backend_port

import data.fleetvet.lib.across.routes
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

seeks contains {"kind": "Service", "name": backend.name, "optional": true} if some backend in routes.backends

facts contains fact if some fact in targets.facts

facts contains targets.packed("Backends", {"backends": routes.backends, "fields": fields}) if some _ in routes.backends

# The fields of a Service's port that the controller compares.
default fields := ["name", "port"]

fields := ["name", "port", "targetPort"] if {
	some path in [["spec", "ingressClassName"], ["metadata", "annotations", "kubernetes.io/ingress.class"]]
	contains(targets.text_at(path), "nginx")
} else := ["name", "port", "targetPort"] if {
	some key, _ in views.resource.metadata.annotations
	startswith(key, "nginx.ingress.kubernetes.io/")
}

findings contains object.union(outcome.across(route, backend.port_path, fault, consequence), via) if {
	some route in targets.unpacked("Backends")
	some backend in route.backends
	services := targets.named(route, "Service", backend.namespace, backend.name)
	every service in services {
		targets.is_certain(service)
		count(service.ports) > 0
		not backend.port in port_values(service, route.fields)
	}
	fault := sprintf("Service %s has no port %s, only %s", [
		text.show(backend.name),
		text.show(backend.port),
		text.either([describe(port) | some port in array.slice(services[0].ports, 0, 8)]),
	])
	consequence := "admitted, but no request reaches the Service"
	via := targets.via(services[0], ["spec", "ports"], "where the Service's ports are")
}

port_values(service, keys) := {value |
	some port in service.ports
	some value in object.filter(port, keys)
}

describe(port) := sprintf("%s (%s)", [text.show(port.port), port.name]) if {
	port.name != ""
} else := text.show(port.port)
