# METADATA
# title: A field must exist in the release that gets it
# description: |
#   The API server refuses a field of a later Kubernetes. Agones' CRDs have the Pod fields of one release of
#   Kubernetes, whatever the cluster runs. [Versions](../versions.md) says how to name the target.
# custom:
#   severity: error
#   fix: Remove the field, or name the cluster's releases with --kubernetes-version and --agones-version.
#   partial: true
#   assumes: [kubernetes.version, agones.version]
package fleetvet.rules.pod.recent_fields

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(problem.path, fault, consequence), details) if {
	not pods.was_decoded
	some problem in views.problems.recent
	fault := pods.why_refused(problem)
	details := {"key": true, "covers": [problem.path]}
}

consequence := sprintf("%s refuses it on apply", [versions.agones_name]) if {
	pods.by_agones
} else := sprintf("%s refuses it on apply", [versions.kubernetes_name])
