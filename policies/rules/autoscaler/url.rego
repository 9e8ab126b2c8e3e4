# METADATA
# title: An autoscaler's URL must parse
# description: |
#   Agones reads it with Go's `url.Parse`, which refuses a space in the host, a port that is no number
#   and a bad `%` escape.
# related_resources:
#   - https://agones.dev/site/docs/reference/fleetautoscaler/
# custom:
#   severity: error
#   fix: Correct the URL.
package fleetvet.rules.autoscaler.url

import data.fleetvet.lib.agones.autoscalers
import data.fleetvet.lib.text

findings contains object.union(finding, {"covers": [finding.path]}) if {
	some endpoint in autoscalers.endpoints
	reason := syntax.url_error(endpoint.value.url)
	reason != ""
	fault := sprintf("url %s cannot be read: %s", [text.show(endpoint.value.url), text.shorten(reason)])
	finding := autoscalers.finding(endpoint, ["url"], fault)
}
