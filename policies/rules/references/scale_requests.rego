# METADATA
# title: An autoscaler's target should request the resource whose utilization it scales by
# description: |
#   Utilization is a share of the request. If any container that keeps running has none, the autoscaler cannot compute
#   it. A limit serves as the request, and so does the default of a LimitRange that is given.
# related_resources:
#   - https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/#support-for-resource-metrics
# custom:
#   severity: warning
#   fix: Give each container a request, or scale by a ContainerResource metric or an AverageValue.
package fleetvet.rules.references.scale_requests

import data.fleetvet.lib.across.scalers
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

seeks contains {"kind": scalers.target.kind, "name": scalers.target.name} if some _ in metrics

facts contains targets.packed("Utilization", {"target": scalers.target, "metrics": metrics}) if some _ in metrics

facts contains fact if some fact in targets.workload_facts

facts contains targets.packed("Unrequested", {"lacks": lacks}) if {
	views.kind in {"Deployment", "StatefulSet"}
	not views.problems.type
	not input.source.namespace.ambiguous
	not admitted.has_own_resources
	lacks := {resource: lacking[0] |
		some resource in ["cpu", "memory"]
		lacking := [object.filter(one, {"name", "path"}) |
			some one in admitted.containers
			one.runs
			not one.requests[resource]
		]
	}
}

# [resource, path] of each metric that is a utilization.
metrics contains [metric.resource.name, ["spec", "metrics", index, "resource"]] if {
	views.resource.kind == "HorizontalPodAutoscaler"
	some index, metric in views.resource.spec.metrics
	metric.type == "Resource"
	metric.resource.target.type == "Utilization"
}

# autoscaling/v1 has this one metric.
metrics contains ["cpu", ["spec", "targetCPUUtilizationPercentage"]] if {
	views.resource.kind == "HorizontalPodAutoscaler"
	views.resource.spec.targetCPUUtilizationPercentage
}

findings contains object.union(outcome.across(scaler, path, fault, consequence), via) if {
	some scaler in targets.unpacked("Utilization")
	[workload] := scalers.workloads_of(scaler)
	targets.is_certain(workload)
	some [resource, path] in scaler.metrics
	container := unrequested[identity(workload)][resource]
	fault := sprintf("container %s of %s %s has no %s request", [
		container.name,
		workload.kind,
		text.show(workload.name),
		resource,
	])
	via := targets.via(workload, container.path, "where the container is")
	consequence := "admitted, but it never scales by this metric"
}

unrequested := {key: found[0] |
	some key in {pair[0] | some pair in listed}
	found := [pair[1] | some pair in listed; pair[0] == key]
}

listed := [[identity(one), one.lacks] | some one in targets.unpacked("Unrequested")]

identity(one) := [input.objects[one.object].file, one.scope, one.kind, one.namespace, one.name]
