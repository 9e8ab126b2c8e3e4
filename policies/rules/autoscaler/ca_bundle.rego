# METADATA
# title: A CA bundle must hold a certificate
# description: |
#   `caBundle` is base64 of a PEM file, so it starts with `LS0tLS1CRUdJTi`. The base64 between a PEM
#   file's own header lines is not enough.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Encode the whole PEM file in base64, or remove the field.
#   partial: true
package fleetvet.rules.autoscaler.ca_bundle

import data.fleetvet.lib.agones.autoscalers

findings contains autoscalers.finding(endpoint, ["caBundle"], "caBundle holds no PEM certificate") if {
	some endpoint in autoscalers.endpoints
	bundle := endpoint.value.caBundle
	bundle != ""
	k8s.is_format("base64", bundle)
	not syntax.has_certificate(base64.decode(bundle))
}
