# METADATA
# title: A Pod should get what was written
# description: |
#   Kubernetes 1.34 drops some fields without a word while their feature gates are off, as they are by
#   default, and replaces a few values. Switch this rule off if your cluster has those gates on.
# custom:
#   severity: warning
#   fix: Remove the field, unless the cluster has its feature gate on.
package fleetvet.rules.pod.altered_fields

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains dropped(paths.below(container, ["restartPolicy"]), "restartPolicy", "ContainerRestartRules") if {
	some container in views.nodes.Container
	container.value.restartPolicy
	not pods.is_sidecar(container)
}

findings contains dropped(paths.below(hooks, ["stopSignal"]), "stopSignal", "ContainerStopSignals") if {
	some hooks in views.nodes.Lifecycle
	hooks.value.stopSignal
}

findings contains dropped(image.path, "an image volume, with its mounts,", "ImageVolume") if {
	some image in views.nodes.ImageVolumeSource
}

findings contains dropped(bundle.path, "clusterTrustBundle", "ClusterTrustBundleProjection") if {
	some bundle in views.nodes.ClusterTrustBundleProjection
}

findings contains outcome.finding(path, "terminationGracePeriodSeconds is negative", "the Pod gets 1") if {
	pods.spec.value.terminationGracePeriodSeconds < 0
	path := paths.below(pods.spec, ["terminationGracePeriodSeconds"])
}

# A StatefulSet does not even check these two.
findings contains object.union(outcome.finding(path, fault, "overwritten in each Pod"), details) if {
	views.kind == "StatefulSet"
	some field in ["hostname", "subdomain"]
	value := pods.spec.value[field]
	not value in {"", object.get(views.resource.spec, "serviceName", "")}
	path := paths.below(pods.spec, [field])
	fault := sprintf("%s is set by the StatefulSet", [field])
	details := {"covers": [path], "fix": "Remove the field."}
}

dropped(path, subject, gate) := outcome.finding(path, fault, "dropped without it") if {
	not gate_is_on
	fault := sprintf("%s needs the feature gate %s", [subject, gate])
}

# A cluster has kept the field, so it supports it. A custom resource keeps the field either way.
gate_is_on if {
	pods.was_decoded
	not pods.validated_later
}
