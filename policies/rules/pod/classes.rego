# METADATA
# title: Priority and overhead come from their classes
# description: |
#   Admission fills in `priority` and `preemptionPolicy` from the PriorityClass, and `overhead` from the
#   RuntimeClass. It refuses a Pod that sets them without naming one.
# custom:
#   severity: error
#   fix: Name the class, and remove the field.
package fleetvet.rules.pod.classes

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains refusal.of_pod(paths.below(pod, [field]), sprintf("%s cannot be set without %s", [field, class])) if {
	not pods.is_running
	some pod in views.nodes.PodSpec
	some field in ["priority", "preemptionPolicy", "overhead"]
	value := pod.value[field]
	not is_default(field, value)
	class := class_fields[field]
	object.get(pod.value, class, "") == ""
}

class_fields := {
	"priority": "priorityClassName",
	"preemptionPolicy": "priorityClassName",
	"overhead": "runtimeClassName",
}

is_default("priority", 0) := true

is_default("preemptionPolicy", value) if value != "Never"

is_default("overhead", value) if count(value) == 0
