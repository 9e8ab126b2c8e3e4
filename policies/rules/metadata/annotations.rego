# METADATA
# title: Annotations must be valid
# description: |
#   An annotation key follows the rule for label keys, except that its prefix may have capitals. Values
#   are free, but one object's keys and values may total 256 KiB at most.
# related_resources:
#   - https://kubernetes.io/docs/concepts/overview/working-with-objects/annotations/
# custom:
#   severity: error
#   fix: Change the key, or move large values to a ConfigMap.
#   partial: true
package fleetvet.rules.metadata.annotations

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains object.union(outcome.invalid(place(annotations, problem.key), problem.msg), {"key": true}) if {
	some annotations in views.nodes.Annotations
	some problem in k8s.validate_annotations(annotations.value)
}

# The total size is reported at the map, since no single key is at fault.
place(annotations, key) := annotations.path if {
	key == ""
} else := paths.below(annotations, [key])
