# METADATA
# title: A storage class must not repeat a topology, or have a parameter without a name
# description: |
#   Two terms of `allowedTopologies` are the same if they hold the same keys and values, in any order.
# custom:
#   severity: error
#   fix: Remove the entry.
package fleetvet.rules.storage.classes

import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

findings contains outcome.refused(["allowedTopologies", i], "the topology is given twice") if {
	views.kind == "StorageClass"
	some i in lists.repeats([topology(term) | some term in views.resource.allowedTopologies])
}

findings contains outcome.refused(["parameters", ""], "a parameter has an empty name") if {
	views.kind in {"StorageClass", "VolumeAttributesClass"}
	"" in object.keys(views.resource.parameters)
}

topology(term) := {[each.key, value] | some each in term.matchLabelExpressions; some value in each.values}
