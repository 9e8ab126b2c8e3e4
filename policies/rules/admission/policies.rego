# METADATA
# title: An admission policy must match something and do something
# description: |
#   A policy needs `resourceRules`, and a validation or an audit annotation. A binding finds its parameters
#   by name or by selector, and cannot both deny and warn.
# custom:
#   severity: error
#   fix: Complete the policy or its binding.
package fleetvet.rules.admission.policies

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.views

findings contains fields.at_least_one(match, ["resourceRules"]) if {
	some match in views.nodes.MatchResources
	match.path == ["spec", "matchConstraints"]
}

findings contains fields.at_least_one(spec, ["validations", "auditAnnotations"]) if {
	some spec in views.nodes.ValidatingAdmissionPolicySpec
}

findings contains fields.exactly_one(reference, ["name", "selector"]) if some reference in views.nodes.ParamRef

findings contains fields.invalid(spec, ["validationActions"], "Deny and Warn exclude each other") if {
	some spec in views.nodes.ValidatingAdmissionPolicyBindingSpec
	"Deny" in spec.value.validationActions
	"Warn" in spec.value.validationActions
}
