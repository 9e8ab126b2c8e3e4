# METADATA
# title: A webhook or Wasm source needs one address that can be called
# description: |
#   Give either `url` or `service`. Agones admits a URL without `http://` or `https://`, and a service
#   without a name, and then cannot call them. Up to Agones 1.53 an `https` URL needs a `caBundle`.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Give a full URL, or a service with a name.
package fleetvet.rules.autoscaler.endpoint

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.text
import data.fleetvet.lib.versions

findings contains autoscalers.finding(endpoint, [], "either url or service is required") if {
	some endpoint in autoscalers.endpoints
	not endpoint.value.url
	not endpoint.value.service
	not pods.has_malformed_field(endpoint)
}

findings contains autoscalers.finding(endpoint, ["url"], "url and service cannot both be given") if {
	some endpoint in autoscalers.endpoints
	endpoint.value.url
	endpoint.value.service
}

findings contains autoscalers.failing(endpoint, ["url"], fault) if {
	some endpoint in autoscalers.endpoints
	not regex.match(`^(?i:https?)://[^/?#]`, endpoint.value.url)
	not endpoint.value.service
	fault := sprintf("url %s does not start with http:// or https:// and a host", [text.show(endpoint.value.url)])
}

findings contains autoscalers.failing(endpoint, ["service", "name"], "the service has no name") if {
	some endpoint in autoscalers.endpoints
	object.get(endpoint.value.service, "name", "") == ""
	not endpoint.value.url
}

findings contains autoscalers.failing(endpoint, ["service", "port"], fault) if {
	some endpoint in autoscalers.endpoints
	port := endpoint.value.service.port
	not is_port(port)
	fault := sprintf("port %s must be from 1 to 65535", [text.show(port)])
}

findings contains object.union(autoscalers.finding(endpoint, ["caBundle"], fault), {"fix": "Add the caBundle."}) if {
	versions.https_needs_ca_bundle
	some endpoint in autoscalers.endpoints
	endpoint.checked
	regex.match(`^(?i:https):`, endpoint.value.url)
	not endpoint.value.caBundle
	not pods.has_malformed_field(endpoint)
	fault := sprintf("in %s an https url needs a caBundle", [versions.agones_name])
}

is_port(number) if {
	number >= 1
	number <= 65535
}
