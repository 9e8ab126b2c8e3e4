# METADATA
# title: A metric must have the source and the target that its type names
# description: |
#   Each entry of `metrics` has the one block that its `type` names. A resource is measured by
#   `averageUtilization` or `averageValue`, Pods by `averageValue`, and the others by `value` or
#   `averageValue`.
# custom:
#   severity: error
#   fix: Correct the metric.
package fleetvet.rules.hpa.metrics

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.chosen_by(metric, "type", sources) if some metric in views.nodes.MetricSpec

findings contains amount_finding(target, paths.last(paths.parent(target.path))) if {
	some target in views.nodes.MetricTarget
}

findings contains fields.invalid(target, [name], fault) if {
	some target in views.nodes.MetricTarget
	some name in ["value", "averageValue"]
	resources.milli(target.value[name]) <= 0
	fault := sprintf("%s %s must be above zero", [name, text.show(target.value[name])])
}

sources := {
	"ContainerResource": "containerResource",
	"External": "external",
	"Object": "object",
	"Pods": "pods",
	"Resource": "resource",
}

amount_finding(target, source) := fields.exactly_one(target, ["averageUtilization", "averageValue"]) if {
	source in {"resource", "containerResource"}
}

amount_finding(target, "external") := fields.exactly_one(target, ["value", "averageValue"])

amount_finding(target, "object") := fields.at_least_one(target, ["value", "averageValue"])

amount_finding(target, "pods") := fields.at_least_one(target, ["averageValue"])
