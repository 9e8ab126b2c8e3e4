# METADATA
# title: Labels that are validated only on use should be valid too
# description: |
#   The API server stores the metadata of a CronJob's Job template and of a StatefulSet's claim templates,
#   and the selector of an autoscaler's metric, as they are. A bad label or annotation there fails later,
#   and shows only in events.
# custom:
#   severity: warning
#   fix: Change the label or the annotation.
package fleetvet.rules.metadata.unvalidated

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains finding(paths.below(labels, [problem.key]), problem.msg) if {
	views.kind in {"CronJob", "HorizontalPodAutoscaler", "StatefulSet"}
	some labels in views.nodes.Labels
	some problem in k8s.validate_labels(labels.value)
}

findings contains finding(paths.below(annotations, [problem.key]), problem.msg) if {
	views.kind in {"CronJob", "StatefulSet"}
	some annotations in views.nodes.Annotations
	some problem in k8s.validate_annotations(annotations.value)
}

finding(path, fault) := outcome.finding(path, fault, outcome.admitted_then(outcome.deferred_failure(path)))
