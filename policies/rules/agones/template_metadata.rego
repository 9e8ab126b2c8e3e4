# METADATA
# title: A template's finalizers and owners must be valid
# description: |
#   The webhook checks only the labels and annotations of `spec.template.metadata`, but the rest is
#   copied to each set and GameServer too. Agones adds itself as their controller, and an object can
#   have only one.
# custom:
#   severity: error
#   fix: Correct the entry, or remove it.
package fleetvet.rules.agones.template_metadata

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(template, ["metadata", "finalizers", index]), fault) if {
	some template in views.nodes.GameServerTemplate
	some index, finalizer in template.value.metadata.finalizers
	not k8s.is_format("qualified-name", finalizer)
	fault := formats.fault("finalizer", "qualified-name", finalizer)
}

findings contains outcome.invalid(paths.below(owner, ["controller"]), fault) if {
	some owner in owners
	owner.value.controller == true
	fault := sprintf("the %s is the controller, and there can be no second", [views.kind])
}

findings contains outcome.invalid(paths.below(owner, [field]), sprintf("%s is required", [field])) if {
	some owner in owners
	some field in ["apiVersion", "kind", "name", "uid"]
	object.get(owner.value, field, "") == ""
}

owners contains {"path": paths.below(template, ["metadata", "ownerReferences", index]), "value": owner} if {
	some template in views.nodes.GameServerTemplate
	some index, owner in template.value.metadata.ownerReferences
}
