# METADATA
# title: A HorizontalPodAutoscaler must have a target and bounds that it can work with
# description: |
#   `minReplicas` is at most `maxReplicas`, and is 0 only where the cluster can scale to zero. Since
#   Kubernetes 1.34 the target's `apiVersion` must name its group, as in `apps/v1`.
# custom:
#   severity: error
#   fix: Correct the bounds or the target.
#   assumes: [kubernetes.version, kubernetes.featureGates]
package fleetvet.rules.hpa.scaling

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.refused(["spec", "minReplicas"], fault) if {
	is_autoscaler
	spec := views.resource.spec
	spec.maxReplicas > 0
	spec.minReplicas > spec.maxReplicas
	fault := sprintf("minReplicas %s is above maxReplicas %s", [text.show(spec.minReplicas), text.show(spec.maxReplicas)])
}

findings contains outcome.refused(["spec", "minReplicas"], fault) if {
	is_autoscaler
	views.resource.spec.minReplicas == 0
	not views.live
	not can_scale_to_zero
	fault := "minReplicas 0 needs an Object or External metric, and the feature gate HPAScaleToZero"
}

findings contains fields.invalid(target, ["apiVersion"], "apiVersion must name the target's group, as in apps/v1") if {
	versions.validates_scale_target
	not views.live
	some target in views.nodes.CrossVersionObjectReference
	target.path == ["spec", "scaleTargetRef"]
	target.value.kind != "ReplicationController"
	not regex.match(`^[^/]+/`, object.get(target.value, "apiVersion", ""))
}

is_autoscaler if views.kind in {"HorizontalPodAutoscaler", "autoscalingHorizontalPodAutoscaler"}

can_scale_to_zero if {
	versions.has_gate("HPAScaleToZero")
	some metric in views.resource.spec.metrics
	metric.type in {"Object", "External"}
}
