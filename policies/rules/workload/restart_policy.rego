# METADATA
# title: A Pod template must suit its workload
# description: |
#   A Job's Pods must end, so their `restartPolicy` is `OnFailure` or `Never`, and has to be given. The
#   other workloads keep their Pods running, so they take only `Always`, and no `activeDeadlineSeconds`.
# custom:
#   severity: error
#   fix: Use the restart policy that the message names.
package fleetvet.rules.workload.restart_policy

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(pods.spec, ["restartPolicy"]), fault) if {
	keeps_running
	pods.spec.value.restartPolicy in {"OnFailure", "Never"}
	fault := sprintf("restartPolicy of a %s must be Always", [views.resource.kind])
}

findings contains outcome.invalid(paths.below(pods.spec, ["activeDeadlineSeconds"]), fault) if {
	keeps_running
	pods.spec.value.activeDeadlineSeconds > 0
	fault := sprintf("the Pods of a %s take no activeDeadlineSeconds", [views.resource.kind])
}

findings contains outcome.invalid(paths.below(pods.spec, ["restartPolicy"]), fault) if {
	views.kind in {"Job", "CronJob"}
	object.get(pods.spec.value, "restartPolicy", "") in {"", "Always"}
	fault := "restartPolicy of a Job must be given as OnFailure or Never"
}

findings contains outcome.invalid(paths.below(job, ["template", "spec", "restartPolicy"]), fault) if {
	some job in views.nodes.JobSpec
	job.value.podFailurePolicy
	job.value.template.spec.restartPolicy == "OnFailure"
	fault := "podFailurePolicy needs restartPolicy: Never"
}

keeps_running if views.kind in {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController"}

keeps_running if {
	views.kind == "CustomWorkload"
	views.resource.kind == "Rollout"
}
