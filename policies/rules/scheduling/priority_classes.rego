# METADATA
# title: A PriorityClass must stay below the system's
# description: |
#   The highest value is one billion, and names that start with `system-` are reserved.
# custom:
#   severity: error
#   fix: Lower the value, or rename the class.
package fleetvet.rules.scheduling.priority_classes

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["value"], sprintf("value %s must be at most 1000000000", [text.show(value)])) if {
	views.kind == "PriorityClass"
	value := views.resource.value
	value > 1000000000
	not is_reserved
}

findings contains outcome.refused(["metadata", "name"], `names that start with "system-" are reserved`) if {
	views.kind == "PriorityClass"
	is_reserved
	not [views.resource.metadata.name, object.get(views.resource, "value", 0)] in system_classes
}

is_reserved if startswith(views.resource.metadata.name, "system-")

system_classes := {["system-cluster-critical", 2000000000], ["system-node-critical", 2000001000]}
