# METADATA
# title: A workload must select its own Pods
# description: |
#   The selector of a Deployment, StatefulSet, DaemonSet or ReplicaSet is required, may not be empty, and
#   must match the labels of the Pod template.
# custom:
#   severity: error
#   fix: Make the selector and the template's labels agree.
package fleetvet.rules.workload.selector

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["spec", "selector"], "selector is required, and may not be empty") if {
	views.kind in {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}
	views.resource.spec.template
	object.get(views.resource.spec, ["selector", "matchLabels"], {}) == {}
	object.get(views.resource.spec, ["selector", "matchExpressions"], []) == []
	not pods.has_malformed_field({"path": ["spec", "selector"]})
}

# Its selector defaults to those labels.
findings contains outcome.refused(["spec", "selector"], "selector is required when the template has no labels") if {
	views.kind == "ReplicationController"
	labels == {}
	object.get(views.resource.spec, "selector", {}) == {}
}

findings contains finding(array.concat(wanted.path, [key]), fault) if {
	labels
	some key, value in wanted.value
	not labels[key] == value
	fault := sprintf("label %s must be %s, but the template %s", [text.show(key), text.show(value), has(key)])
}

findings contains finding(["spec", "selector", "matchExpressions", i], fault) if {
	selects_template
	labels
	some i, expression in views.resource.spec.selector.matchExpressions
	rejects(expression)
	fault := sprintf("the expression on %s rejects a template that %s", [text.show(expression.key), has(expression.key)])
}

selects_template if views.kind in {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}

selects_template if {
	views.kind == "Job"
	views.resource.spec.manualSelector
}

selects_template if {
	views.kind == "CustomWorkload"
	not views.resource.spec.workloadRef
}

wanted := {"path": ["spec", "selector"], "value": views.resource.spec.selector} if {
	views.kind == "ReplicationController"
} else := {"path": ["spec", "selector", "matchLabels"], "value": views.resource.spec.selector.matchLabels} if {
	selects_template
}

# Undefined if another fault may be the cause of a mismatch.
labels := written if {
	views.resource.spec.template.spec
	written := object.get(views.resource.spec.template, ["metadata", "labels"], {})
	k8s.validate_labels(written) == []
	not pods.has_malformed_field({"path": ["spec", "selector", "matchLabels"]})
	every path in [["spec", "template"], ["spec", "template", "metadata"], ["spec", "template", "metadata", "labels"]] {
		not pods.has_malformed_field({"path": path})
	}
}

has(key) := sprintf("has %s", [text.show(labels[key])]) if {
	labels[key]
} else := "lacks it"

rejects(expression) if {
	expression.operator in {"In", "Exists"}
	key := expression.key
	not labels[key]
}

rejects(expression) if {
	expression.operator == "In"
	count(expression.values) > 0
	value := labels[expression.key]
	not value in expression.values
}

rejects(expression) if {
	expression.operator == "NotIn"
	labels[expression.key] in expression.values
}

rejects(expression) if {
	expression.operator == "DoesNotExist"
	labels[expression.key]
}

finding(path, fault) := refusal.of_template(path, fault) if {
	not pods.validated_later
} else := outcome.finding(path, fault, "its controller refuses it")
