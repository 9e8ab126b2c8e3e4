# METADATA
# title: A field should exist in the cluster that gets it
# description: |
#   The rules describe Kubernetes 1.34, and Agones' CRDs know the Pod of 1.33. A later field is refused
#   there, or dropped while its feature gate is off. Switch this rule off if your cluster is newer.
# custom:
#   severity: warning
#   fix: Remove the field, unless the cluster has it.
#   partial: true
package fleetvet.rules.pod.recent_fields

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(problem.path, fault, consequence(problem)), details) if {
	not pods.was_decoded
	some problem in views.problems.recent
	fault := sprintf("%s is new in Kubernetes %s", [paths.name(problem.path), problem.since])
	details := {"key": true, "covers": [problem.path]}
}

consequence(problem) := "Agones 1.57 refuses it on apply" if {
	pods.by_agones
} else := "its feature gate is off there by default, so it is dropped" if {
	problem.since == "1.34"
} else := "1.34 refuses it on apply"
