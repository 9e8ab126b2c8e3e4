# METADATA
# title: An Ingress must route valid hosts and paths to one backend each
# description: |
#   A backend is a Service with one port, or a resource. A host is a name and no IP address. A path is
#   absolute, and under `Exact` and `Prefix` also clean. An IngressClass's parameters have a namespace only
#   if their scope is `Namespace`.
# custom:
#   severity: error
#   fix: Correct the rule or its backend.
#   assumes: [kubernetes.version, kubernetes.featureGates]
package fleetvet.rules.network.ingress

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains fields.at_least_one(spec, ["rules", "defaultBackend"]) if some spec in views.nodes.IngressSpec

findings contains fields.exactly_one(backend, ["service", "resource"]) if some backend in views.nodes.IngressBackend

findings contains fields.exactly_one(given, ["name", "number"]) if {
	some port in views.nodes.ServiceBackendPort
	given := {"path": port.path, "value": {name: value | some name, value in port.value; value != 0}}
}

findings contains fields.invalid(backend, ["name"], formats.fault("name", "dns1035-label", backend.value.name)) if {
	not versions.has_gate("RelaxedServiceNameValidation")
	some backend in views.nodes.IngressServiceBackend
	regex.match(`^[0-9]`, backend.value.name)
}

findings contains fields.invalid(rule, ["host"], fault) if {
	some rule in views.nodes.IngressRule
	k8s.is_format("ip", rule.value.host)
	fault := sprintf("host %s must be a name, not an IP address", [text.show(rule.value.host)])
}

findings contains fields.invalid(route, ["path"], sprintf("path %s %s", [text.show(path), why])) if {
	some route in views.nodes.HTTPIngressPath
	path := object.get(route.value, "path", "")
	why := why_not(path, route.value.pathType)
}

# Only a new Ingress is held to this.
findings contains fields.invalid(spec, ["ingressClassName"], fault) if {
	not views.live
	some spec in views.nodes.IngressSpec
	annotated := views.resource.metadata.annotations["kubernetes.io/ingress.class"]
	annotated != spec.value.ingressClassName
	fault := sprintf("the annotation kubernetes.io/ingress.class names another class, %s", [text.show(annotated)])
}

findings contains fields.required(reference, "namespace", "with scope: Namespace") if {
	some reference in views.nodes.IngressClassParametersReference
	reference.value.scope == "Namespace"
}

findings contains fields.needs(reference, "namespace", "scope: Namespace") if {
	some reference in views.nodes.IngressClassParametersReference
	not reference.value.scope == "Namespace"
}

why_not(path, type) := `must start with "/"` if {
	not startswith(path, "/")
	[path, type] != ["", "ImplementationSpecific"]
} else := sprintf("may not hold %q with pathType: %s", [part, type]) if {
	type in {"Exact", "Prefix"}
	[part] := regex.find_n(`//|/\.\.?(/|$)|%2[fF]`, path, 1)
}
