# What the target does with a field that not every release has: it keeps it or drops it.
# The table of shapes marks such a field with its first release, and the scan lists it under problems.recent.
package fleetvet.lib.k8s.features

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.releases
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

# The feature gate of each field, by the type that has it.
gates := {
	"CSIDriverSpec": {"nodeAllocatableUpdatePeriodSeconds": "MutableCSINodeAllocatableCount"},
	"ClusterTrustBundleProjection": {"user": "AtomicWriteVolumeUserFields"},
	"ConfigMapVolumeSource": {"defaultUser": "AtomicWriteVolumeUserFields"},
	"Container": {"resizePolicy": "InPlacePodVerticalScaling", "restartPolicyRules": "ContainerRestartRules"},
	"DownwardAPIVolumeFile": {"user": "AtomicWriteVolumeUserFields"},
	"DownwardAPIVolumeSource": {"defaultUser": "AtomicWriteVolumeUserFields"},
	"EmptyDirVolumeSource": {"mode": "EmptyDirVolumeMode"},
	"EnvVarSource": {"fileKeyRef": "EnvFiles"},
	"GRPCAction": {"mode": "GRPCContainerProbeTLS"},
	"HPAScalingRules": {"tolerance": "HPAConfigurableTolerance"},
	"HTTPGetAction": {"protocol": "H2CContainerProbe"},
	"JobSpec": {"managedBy": "JobManagedBy"},
	"KeyToPath": {"user": "AtomicWriteVolumeUserFields"},
	"Lifecycle": {"stopSignal": "ContainerStopSignals"},
	"PersistentVolumeClaimSpec": {"volumeAttributesClassName": "VolumeAttributesClass"},
	"PersistentVolumeSpec": {"volumeAttributesClassName": "VolumeAttributesClass"},
	"PodCertificateProjection": {"user": "AtomicWriteVolumeUserFields"},
	"PodSecurityContext": {
		"seLinuxChangePolicy": "SELinuxChangePolicy",
		"supplementalGroupsPolicy": "SupplementalGroupsPolicy",
	},
	"PodSpec": {
		"evictionResponders": "EvictionRequestAPI",
		"hostUsers": "UserNamespacesSupport",
		"hostnameOverride": "HostnameOverride",
		"resourceClaims": "DynamicResourceAllocation",
		"resources": "PodLevelResources",
		"schedulingGroup": "GenericWorkload",
		"workloadRef": "GenericWorkload",
	},
	"ProjectedVolumeSource": {"defaultUser": "AtomicWriteVolumeUserFields"},
	"ResourceRequirements": {"claims": "DynamicResourceAllocation"},
	"RollingUpdateStatefulSetStrategy": {"maxUnavailable": "MaxUnavailableStatefulSet"},
	"SecretVolumeSource": {"defaultUser": "AtomicWriteVolumeUserFields"},
	"SecurityContext": {"procMount": "ProcMountType"},
	"ServiceAccountTokenProjection": {"user": "AtomicWriteVolumeUserFields"},
	"Volume": {"image": "ImageVolume"},
	"VolumeMount": {"bindMountOptions": "VolumeBindMountOptions"},
	"VolumeProjection": {"clusterTrustBundle": "ClusterTrustBundleProjection", "podCertificate": "PodCertificateRequest"},
}

# The gate of each value that the table of shapes leaves out of its enum, since no release takes it by default.
value_gates := {
	"StatefulSetUpdateStrategy": {"type": {"Recreate": "StatefulSetRecreateStrategy"}},
	"Toleration": {"operator": {"Gt": "TaintTolerationComparisonOperators", "Lt": "TaintTolerationComparisonOperators"}},
}

# Takes an entry of problems.enum.
gate_of_value(problem) := value_gates[problem["in"]][paths.last(problem.path)][problem.value]

needs_gate(path, value, gate) := sprintf("%s %s needs the feature gate %s, which is off in %s", [
	paths.name(path),
	text.show(value),
	gate,
	versions.kubernetes_name,
])

# Says why the field is admitted and then lost. A controller's requests are not validated strictly.
why_dropped(problem) := fault if {
	pods.validated_later
	fault := releases.why_absent(problem, versions.kubernetes)
} else := sprintf("%s needs the feature gate %s", [paths.name(problem.path), gate]) if {
	gate := gates[problem["in"]][paths.last(problem.path)]
	is_off(gate)
}

is_off(gate) if {
	not versions.has_gate(gate)
	not kept_by_cluster
}

# A cluster has kept the field, so it supports it. A custom resource keeps the field either way.
kept_by_cluster if {
	pods.was_decoded
	not pods.validated_later
}

# The fields that never reach Kubernetes' validation.
lost contains problem.path if {
	some problem in views.problems.recent
	why_dropped(problem)
}

# An image volume goes as a whole, and its mounts go with it.
lost contains volume.path if some volume in lost_volumes

lost contains mount.path if {
	some volume in lost_volumes
	some mount in views.nodes.VolumeMount
	mount.value.name == volume.value.name
}

lost_volumes contains volume if {
	is_off("ImageVolume")
	some volume in views.nodes.Volume
	volume.value.image
}

is_lost(path) if {
	some field in lost
	paths.is_under(path, field)
}

# The node has the field, and the Pod keeps it.
keeps(node, field) if {
	field in object.keys(node.value)
	not paths.below(node, [field]) in lost
}
