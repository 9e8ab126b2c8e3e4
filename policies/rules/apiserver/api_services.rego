# METADATA
# title: An APIService must be named after what it serves
# description: |
#   Its name is `VERSION.GROUP`. The TLS settings belong to a `service`, and a `caBundle` excludes
#   `insecureSkipTLSVerify`.
# custom:
#   severity: error
#   fix: Correct the name or the TLS settings.
package fleetvet.rules.apiserver.api_services

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["metadata", "name"], fault) if {
	some spec in views.nodes.APIServiceSpec
	not pods.has_malformed_field(spec)
	name := concat(".", [spec.value.version, object.get(spec.value, "group", "")])
	views.resource.metadata.name != name
	fault := sprintf("name must be VERSION.GROUP, %s", [text.show(name)])
}

findings contains fields.invalid(spec, [name], sprintf("%s needs a service", [name])) if {
	some spec in views.nodes.APIServiceSpec
	not spec.value.service
	some name in ["caBundle", "insecureSkipTLSVerify"]
	not object.get(spec.value, name, "") in {"", false}
}

findings contains fields.at_most_one(spec, ["caBundle", "insecureSkipTLSVerify"]) if {
	some spec in views.nodes.APIServiceSpec
	spec.value.insecureSkipTLSVerify == true
}
