# The API versions and kinds of Kubernetes, with the minor releases that serve them. Go reads these tables
# too, for a chart's capabilities, so they hold only literals. A test compares them with k8s.io/api.
package fleetvet.lib.k8s.apis

# What discovery lists on a stock cluster, the kinds of subresources included.
stable := {
	"admissionregistration.k8s.io/v1": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	"apiextensions.k8s.io/v1": {"CustomResourceDefinition"},
	"apiregistration.k8s.io/v1": {"APIService"},
	"apps/v1": {"ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "Scale", "StatefulSet"},
	"authentication.k8s.io/v1": {"SelfSubjectReview", "TokenReview"},
	"authorization.k8s.io/v1": {
		"LocalSubjectAccessReview", "SelfSubjectAccessReview",
		"SelfSubjectRulesReview", "SubjectAccessReview",
	},
	"autoscaling/v1": {"HorizontalPodAutoscaler"},
	"autoscaling/v2": {"HorizontalPodAutoscaler"},
	"batch/v1": {"CronJob", "Job"},
	"certificates.k8s.io/v1": {"CertificateSigningRequest", "ClusterTrustBundle", "PodCertificateRequest"},
	"coordination.k8s.io/v1": {"Lease"},
	"discovery.k8s.io/v1": {"EndpointSlice"},
	"events.k8s.io/v1": {"Event"},
	"flowcontrol.apiserver.k8s.io/v1": {"FlowSchema", "PriorityLevelConfiguration"},
	"networking.k8s.io/v1": {"IPAddress", "Ingress", "IngressClass", "NetworkPolicy", "ServiceCIDR"},
	"node.k8s.io/v1": {"RuntimeClass"},
	"policy/v1": {"PodDisruptionBudget"},
	"rbac.authorization.k8s.io/v1": {"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"},
	"resource.k8s.io/v1": {
		"DeviceClass", "DeviceTaintRule", "ResourceClaim",
		"ResourceClaimTemplate", "ResourceSlice",
	},
	"scheduling.k8s.io/v1": {"PriorityClass"},
	"storage.k8s.io/v1": {
		"CSIDriver", "CSINode", "CSIStorageCapacity", "StorageClass", "VolumeAttachment",
		"VolumeAttributesClass",
	},
	"storagemigration.k8s.io/v1": {"StorageVersionMigration"},
	"v1": {
		"Binding", "ComponentStatus", "ConfigMap", "Endpoints", "Event", "Eviction", "LimitRange", "Namespace",
		"Node", "NodeProxyOptions", "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodAttachOptions",
		"PodExecOptions", "PodPortForwardOptions", "PodProxyOptions", "PodTemplate", "ReplicationController",
		"ResourceQuota", "Scale", "Secret", "Service", "ServiceAccount", "ServiceProxyOptions", "TokenRequest",
	},
}

# The stable kinds that came after 1.31, with their first release.
added := {
	"admissionregistration.k8s.io/v1": {
		"MutatingAdmissionPolicy": 36,
		"MutatingAdmissionPolicyBinding": 36,
	},
	"certificates.k8s.io/v1": {
		"ClusterTrustBundle": 37,
		"PodCertificateRequest": 37,
	},
	"networking.k8s.io/v1": {
		"IPAddress": 33,
		"ServiceCIDR": 33,
	},
	"resource.k8s.io/v1": {
		"DeviceClass": 34,
		"DeviceTaintRule": 37,
		"ResourceClaim": 34,
		"ResourceClaimTemplate": 34,
		"ResourceSlice": 34,
	},
	"storage.k8s.io/v1": {"VolumeAttributesClass": 34},
	"storagemigration.k8s.io/v1": {"StorageVersionMigration": 37},
}

# Alpha and beta kinds, with the releases that introduce, deprecate and remove each.
prerelease := {
	"admissionregistration.k8s.io/v1alpha1": {
		"MutatingAdmissionPolicy": [32, 35, 38],
		"MutatingAdmissionPolicyBinding": [32, 35, 38],
		"ValidatingAdmissionPolicy": [26, 29, 32],
		"ValidatingAdmissionPolicyBinding": [26, 29, 32],
	},
	"admissionregistration.k8s.io/v1beta1": {
		"MutatingAdmissionPolicy": [34, 37, 40],
		"MutatingAdmissionPolicyBinding": [34, 37, 40],
		"MutatingWebhookConfiguration": [9, 16, 22],
		"ValidatingAdmissionPolicy": [28, 31, 34],
		"ValidatingAdmissionPolicyBinding": [28, 31, 34],
		"ValidatingWebhookConfiguration": [9, 16, 22],
	},
	"apiextensions.k8s.io/v1beta1": {"CustomResourceDefinition": [7, 16, 22]},
	"apiregistration.k8s.io/v1beta1": {"APIService": [7, 19, 22]},
	"apps/v1beta1": {
		"ControllerRevision": [7, 8, 16],
		"Deployment": [6, 8, 16],
		"StatefulSet": [5, 8, 16],
	},
	"apps/v1beta2": {
		"ControllerRevision": [8, 9, 16],
		"DaemonSet": [8, 9, 16],
		"Deployment": [8, 9, 16],
		"ReplicaSet": [8, 9, 16],
		"StatefulSet": [8, 9, 16],
	},
	"authentication.k8s.io/v1alpha1": {"SelfSubjectReview": [26, 29, 32]},
	"authentication.k8s.io/v1beta1": {
		"SelfSubjectReview": [27, 30, 33],
		"TokenReview": [4, 19, 22],
	},
	"authorization.k8s.io/v1beta1": {
		"LocalSubjectAccessReview": [2, 19, 22],
		"SelfSubjectAccessReview": [2, 19, 22],
		"SelfSubjectRulesReview": [8, 19, 22],
		"SubjectAccessReview": [2, 19, 22],
	},
	"autoscaling/v2beta1": {"HorizontalPodAutoscaler": [8, 22, 25]},
	"autoscaling/v2beta2": {"HorizontalPodAutoscaler": [12, 23, 26]},
	"batch/v1beta1": {"CronJob": [8, 21, 25]},
	"batch/v2alpha1": {"CronJob": [5, 8, 21]},
	"certificates.k8s.io/v1alpha1": {
		"ClusterTrustBundle": [26, 34, 37],
		"PodCertificateRequest": [34, 35, 35],
	},
	"certificates.k8s.io/v1beta1": {
		"CertificateSigningRequest": [12, 19, 22],
		"ClusterTrustBundle": [33, 37, 40],
		"PodCertificateRequest": [35, 37, 40],
	},
	"coordination.k8s.io/v1alpha1": {"LeaseCandidate": [31, 32, 32]},
	"coordination.k8s.io/v1alpha2": {"LeaseCandidate": [32, 35, 38]},
	"coordination.k8s.io/v1beta1": {
		"Lease": [12, 19, 22],
		"LeaseCandidate": [33, 36, 39],
	},
	"discovery.k8s.io/v1beta1": {"EndpointSlice": [16, 21, 25]},
	"events.k8s.io/v1beta1": {"Event": [8, 22, 25]},
	"extensions/v1beta1": {
		"DaemonSet": [1, 8, 16],
		"Deployment": [1, 8, 16],
		"Ingress": [1, 14, 22],
		"NetworkPolicy": [3, 9, 16],
		"PodSecurityPolicy": [2, 11, 16],
		"ReplicaSet": [2, 8, 16],
	},
	"flowcontrol.apiserver.k8s.io/v1beta1": {
		"FlowSchema": [20, 23, 26],
		"PriorityLevelConfiguration": [20, 23, 26],
	},
	"flowcontrol.apiserver.k8s.io/v1beta2": {
		"FlowSchema": [23, 26, 29],
		"PriorityLevelConfiguration": [23, 26, 29],
	},
	"flowcontrol.apiserver.k8s.io/v1beta3": {
		"FlowSchema": [26, 29, 32],
		"PriorityLevelConfiguration": [26, 29, 32],
	},
	"lifecycle.k8s.io/v1alpha1": {
		"Eviction": [37, 40, 43],
		"EvictionRequest": [37, 40, 43],
	},
	"networking.k8s.io/v1alpha1": {
		"IPAddress": [27, 30, 33],
		"ServiceCIDR": [27, 30, 33],
	},
	"networking.k8s.io/v1beta1": {
		"IPAddress": [31, 34, 37],
		"Ingress": [14, 19, 22],
		"IngressClass": [18, 19, 22],
		"ServiceCIDR": [31, 34, 37],
	},
	"node.k8s.io/v1beta1": {"RuntimeClass": [13, 22, 25]},
	"policy/v1beta1": {
		"PodDisruptionBudget": [5, 21, 25],
		"PodSecurityPolicy": [10, 21, 25],
	},
	"rbac.authorization.k8s.io/v1beta1": {
		"ClusterRole": [6, 17, 22],
		"ClusterRoleBinding": [6, 17, 22],
		"Role": [6, 17, 22],
		"RoleBinding": [6, 17, 22],
	},
	"resource.k8s.io/v1alpha2": {
		"PodSchedulingContext": [27, 31, 31],
		"ResourceClaim": [27, 31, 31],
		"ResourceClaimTemplate": [27, 31, 31],
		"ResourceClass": [27, 31, 31],
		"ResourceSlice": [27, 31, 31],
	},
	"resource.k8s.io/v1alpha3": {
		"DeviceClass": [31, 32, 34],
		"DeviceTaintRule": [33, 36, 39],
		"PodSchedulingContext": [31, 32, 32],
		"ResourceClaim": [31, 32, 34],
		"ResourceClaimTemplate": [31, 32, 34],
		"ResourcePoolStatusRequest": [36, 39, 42],
		"ResourceSlice": [31, 32, 34],
	},
	"resource.k8s.io/v1beta1": {
		"DeviceClass": [32, 35, 38],
		"ResourceClaim": [32, 35, 38],
		"ResourceClaimTemplate": [32, 35, 38],
		"ResourceSlice": [32, 35, 38],
	},
	"resource.k8s.io/v1beta2": {
		"DeviceClass": [33, 36, 39],
		"DeviceTaintRule": [36, 39, 42],
		"ResourceClaim": [33, 36, 39],
		"ResourceClaimTemplate": [33, 36, 39],
		"ResourceSlice": [33, 36, 39],
	},
	"scheduling.k8s.io/v1beta1": {
		"PodGroup": [37, 40, 43],
		"PriorityClass": [11, 14, 22],
		"Workload": [37, 40, 43],
	},
	"storage.k8s.io/v1alpha1": {
		"CSIStorageCapacity": [19, 21, 24],
		"VolumeAttachment": [9, 21, 24],
		"VolumeAttributesClass": [29, 32, 35],
	},
	"storage.k8s.io/v1beta1": {
		"CSIDriver": [14, 19, 22],
		"CSINode": [14, 17, 22],
		"CSIStorageCapacity": [21, 24, 27],
		"StorageClass": [4, 19, 22],
		"VolumeAttachment": [10, 19, 22],
		"VolumeAttributesClass": [31, 34, 37],
	},
	"storagemigration.k8s.io/v1alpha1": {"StorageVersionMigration": [30, 33, 35]},
	"storagemigration.k8s.io/v1beta1": {"StorageVersionMigration": [35, 37, 40]},
}

# The beta versions that a stock cluster serves until their removal. The others need --runtime-config.
on_by_default := {"flowcontrol.apiserver.k8s.io/v1beta3"}

# The kinds that have no namespace.
cluster_wide := {
	"APIService",
	"CSIDriver",
	"CSINode",
	"CertificateSigningRequest",
	"ClusterRole",
	"ClusterRoleBinding",
	"CustomResourceDefinition",
	"DeviceClass",
	"FlowSchema",
	"IPAddress",
	"IngressClass",
	"MutatingAdmissionPolicy",
	"MutatingAdmissionPolicyBinding",
	"MutatingWebhookConfiguration",
	"Namespace",
	"Node",
	"PersistentVolume",
	"PriorityClass",
	"PriorityLevelConfiguration",
	"ResourceSlice",
	"RuntimeClass",
	"ServiceCIDR",
	"StorageClass",
	"ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding",
	"ValidatingWebhookConfiguration",
	"VolumeAttachment",
	"VolumeAttributesClass",
}
