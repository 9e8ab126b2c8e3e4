# METADATA
# title: A webhook must have one address, and accept a review version that the API server knows
# description: |
#   `clientConfig` has either a `url` or a `service`, and `admissionReviewVersions` includes `v1` or
#   `v1beta1`.
# custom:
#   severity: error
#   fix: Correct the webhook.
package fleetvet.rules.admission.webhooks

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.exactly_one(client, ["service", "url"]) if some client in views.nodes.WebhookClientConfig

findings contains fields.invalid(client, ["url"], sprintf("url %s is not valid: %s", [text.show(url), reason])) if {
	some client in views.nodes.WebhookClientConfig
	url := client.value.url
	reason := syntax.url_error(url)
	reason != ""
}

findings contains fields.invalid(list, [], "admissionReviewVersions must include v1 or v1beta1") if {
	some list in views.nodes.ReviewVersions
	count(list.value) > 0
	not "v1" in list.value
	not "v1beta1" in list.value
}
