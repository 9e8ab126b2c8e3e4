# METADATA
# title: A Service's fields must suit its type
# description: |
#   Node ports, load balancer settings and an external name each belong to some types of Service, and a
#   Service without a `type` is `ClusterIP`.
# custom:
#   severity: error
#   fix: Change the type, or remove the field.
package fleetvet.rules.network.service_types

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.needs(spec, name, "type: LoadBalancer") if {
	type != "LoadBalancer"
	some spec in views.nodes.ServiceSpec
	some name in ["allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges"]
	name in object.keys(spec.value)
}

findings contains fields.invalid(spec, ["ports", i, "nodePort"], "nodePort needs type: NodePort or LoadBalancer") if {
	type == "ClusterIP"
	some spec in views.nodes.ServiceSpec
	some i, port in spec.value.ports
	port.nodePort > 0
}

findings contains fields.needs(spec, "externalTrafficPolicy", "type: NodePort or LoadBalancer, or externalIPs") if {
	some spec in views.nodes.ServiceSpec
	spec.value.externalTrafficPolicy
	not is_external(spec)
}

findings contains fields.needs(spec, "healthCheckNodePort", "type: LoadBalancer and externalTrafficPolicy: Local") if {
	some spec in views.nodes.ServiceSpec
	spec.value.healthCheckNodePort > 0
	[type, object.get(spec.value, "externalTrafficPolicy", "")] != ["LoadBalancer", "Local"]
}

findings contains fields.invalid(spec, ["clusterIP"], sprintf("a %s Service cannot be headless", [type])) if {
	type in {"LoadBalancer", "NodePort"}
	some spec in views.nodes.ServiceSpec
	spec.value.clusterIP == "None"
}

findings contains fields.needs(spec, name, "another type than ExternalName") if {
	some spec in views.nodes.ServiceSpec
	spec.value.type == "ExternalName"
	some name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]
}

findings contains fields.required(spec, "externalName", "with type: ExternalName") if {
	some spec in views.nodes.ServiceSpec
	spec.value.type == "ExternalName"
}

findings contains fields.invalid(spec, ["externalName"], formats.fault("externalName", "dns-subdomain", name)) if {
	some spec in views.nodes.ServiceSpec
	spec.value.type == "ExternalName"
	name := spec.value.externalName
	name != ""
	not k8s.is_format("dns-subdomain", trim_suffix(name, "."))
}

# Without the affinity, the API server drops its settings.
findings contains fields.invalid(spec, ["sessionAffinityConfig", "clientIP", "timeoutSeconds"], fault) if {
	some spec in views.nodes.ServiceSpec
	spec.value.sessionAffinity == "ClientIP"
	seconds := spec.value.sessionAffinityConfig.clientIP.timeoutSeconds
	not is_within_a_day(seconds)
	fault := sprintf("timeoutSeconds %s must be from 1 to 86400", [text.show(seconds)])
}

default type := "ClusterIP"

type := views.resource.spec.type if views.resource.spec.type != ""

is_external(_) if type in {"LoadBalancer", "NodePort"}

is_external(spec) if {
	type == "ClusterIP"
	fields.has(spec, "externalIPs")
}

is_within_a_day(seconds) if {
	seconds >= 1
	seconds <= 86400
}
