# METADATA
# title: Labels must be valid
# description: |
#   A label key is a name of up to 63 characters after an optional DNS prefix, and a value is empty or
#   such a name. That holds at every depth: an object's own labels, those of the templates inside it,
#   node selectors and label selectors.
# related_resources:
#   - https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/
# custom:
#   severity: error
#   fix: Change the label, or move free-form text to an annotation.
#   partial: true
package fleetvet.rules.metadata.labels

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(labels, [problem.key]), problem.msg) if {
	some labels in views.nodes.Labels
	some problem in k8s.validate_labels(labels.value)
}
