# The fields that the API server, or Agones' webhook, lets no update change.
package fleetvet.lib.update.immutable

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.paths
import data.fleetvet.lib.update.changes
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

# By group and kind. Those that depend on the object are added below.
table := {
	"": {
		"PersistentVolumeClaim": ["spec.accessModes", "spec.selector", "spec.volumeMode", "spec.resources.limits"],
		"Pod": ["spec"],
		"ResourceQuota": ["spec.scopes"],
		"Secret": ["type"],
	},
	"agones.dev": {"GameServerSet": ["spec.template"]},
	"apiextensions.k8s.io": {"CustomResourceDefinition": ["spec.scope", "spec.names.kind"]},
	"apps": {
		"ControllerRevision": ["data"],
		"DaemonSet": ["spec.selector"],
		"Deployment": ["spec.selector"],
		"ReplicaSet": ["spec.selector"],
		"StatefulSet": ["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"],
	},
	"batch": {"Job": [
		"spec.selector", "spec.template", "spec.completionMode", "spec.podFailurePolicy",
		"spec.backoffLimitPerIndex", "spec.managedBy", "spec.successPolicy",
	]},
	"discovery.k8s.io": {"EndpointSlice": ["addressType"]},
	"networking.k8s.io": {"IngressClass": ["spec.controller"], "IPAddress": ["spec.parentRef"]},
	"node.k8s.io": {"RuntimeClass": ["handler"]},
	"rbac.authorization.k8s.io": {"ClusterRoleBinding": ["roleRef"], "RoleBinding": ["roleRef"]},
	"resource.k8s.io": {
		"ResourceClaim": ["spec"],
		"ResourceClaimTemplate": ["spec"],
		"ResourceSlice": ["spec.driver", "spec.nodeName", "spec.pool.name"],
	},
	"scheduling.k8s.io": {"PriorityClass": ["value", "preemptionPolicy"]},
	"storage.k8s.io": {
		"CSIDriver": ["spec.attachRequired", "spec.volumeLifecycleModes"],
		"CSIStorageCapacity": ["nodeTopology", "storageClassName"],
		"StorageClass": ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
		"VolumeAttachment": ["spec"],
		"VolumeAttributesClass": ["driverName", "parameters"],
	},
}

# The object as it is stored. Without a base, that is the one which the next upgrade will meet.
stored := old if {
	old := input.update.old
} else := views.resource

kind := views.resource.kind if kinds.group in object.keys(table)

fields contains split(field, ".") if some field in table[kinds.group][kind]

fields contains [field] if {
	kind in {"ConfigMap", "Secret"}
	stored.immutable == true
	some field in ["immutable", "data", "binaryData", "stringData"]
}

# The cluster fills these in if the manifest does not, so only a written value is known.
fields contains ["spec", field] if {
	kind == "PersistentVolumeClaim"
	some field in ["storageClassName", "volumeName"]
	stored.spec[field]
}

# The class in this annotation may only move to storageClassName.
fields contains ["metadata", "annotations", class_annotation] if {
	kind == "PersistentVolumeClaim"
	not moves_class
}

# The API server keeps the two alike, and the one that the manifest writes is the place to edit.
fields contains ["spec", "dataSourceRef"] if {
	kind == "PersistentVolumeClaim"
	not views.resource.spec.dataSource
}

fields contains ["spec", "dataSource"] if {
	kind == "PersistentVolumeClaim"
	views.resource.spec.dataSource
}

# Whatever else a volume's spec holds is its source, or its volumeMode.
fields contains ["spec", field] if {
	kind == "PersistentVolume"
	some spec in [stored.spec, views.resource.spec]
	some field, _ in spec
	not field in {
		"accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity",
		"persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName",
	}
}

fields contains ["spec", "nodeAffinity"] if {
	kind == "PersistentVolume"
	stored.spec.nodeAffinity
}

fields contains ["spec", "completions"] if {
	kind == "Job"
	object.get(views.resource, ["spec", "completionMode"], "") != "Indexed"
}

fields contains ["spec", "loadBalancerClass"] if {
	kind == "Service"
	stored.spec.type == "LoadBalancer"
	views.resource.spec.type == "LoadBalancer"
}

class_annotation := "volume.beta.kubernetes.io/storage-class"

moves_class if {
	not stored.spec.storageClassName
	stored.metadata.annotations[class_annotation] == views.resource.spec.storageClassName
	not views.resource.metadata.annotations[class_annotation]
}

# The paths inside those fields that may change after all.
exempt contains ["spec", list, i, "image"] if {
	kind == "Pod"
	some list in ["containers", "initContainers"]
	some i, _ in stored.spec[list]
}

# update/transitions says how far.
exempt contains ["spec", field] if {
	kind == "Pod"
	some field in ["activeDeadlineSeconds", "tolerations", "schedulingGates"]
}

# Admission and the scheduler fill these in, so the manifest may only be writing out what the Pod has.
exempt contains ["spec", field] if {
	kind == "Pod"
	some field in ["nodeName", "priority", "preemptionPolicy"]
	not stored.spec[field]
}

exempt contains ["spec", field] if {
	kind == "Pod"
	not stored.spec.serviceAccountName
	views.resource.spec.serviceAccountName == "default"
	some field in ["serviceAccountName", "serviceAccount"]
}

# A Pod that waits at a gate can still be narrowed to fewer nodes.
exempt contains ["spec", "nodeSelector"] if {
	is_gated_pod
	object.subset(object.get(input.update.new.spec, "nodeSelector", {}), object.get(stored.spec, "nodeSelector", {}))
}

exempt contains node_affinity if is_gated_pod

# A suspended Job that has not started can be steered to any nodes.
exempt contains node_affinity if is_suspended_job

exempt contains array.concat(["spec", "template"], path) if {
	is_suspended_job
	some path in [
		["metadata", "labels"], ["metadata", "annotations"],
		["spec", "nodeSelector"], ["spec", "tolerations"], ["spec", "schedulingGates"],
	]
}

exempt contains ["spec", "template", "spec", list, i, "resources"] if {
	is_suspended_job
	versions.has_gate("MutablePodResourcesForSuspendedJobs")
	some list in ["containers", "initContainers"]
	some i, _ in stored.spec.template.spec[list]
}

exempt contains ["spec", "csi", "controllerExpandSecretRef"] if {
	kind == "PersistentVolume"
	not stored.spec.csi.controllerExpandSecretRef
}

# A volume may move from a beta topology label to its successor.
exempt contains array.concat(["spec", "nodeAffinity"], path) if {
	kind == "PersistentVolume"
	walk(stored.spec.nodeAffinity, [path, key])
	is_string(key)
	regex.match(`^(failure-domain\.)?beta\.kubernetes\.io/`, key)
}

# It repeats serviceAccountName.
exempt contains array.concat(pod_spec_paths[kind], ["serviceAccount"])

pod_spec_paths := {
	"Pod": ["spec"],
	"Job": ["spec", "template", "spec"],
	"GameServerSet": ["spec", "template", "spec", "template", "spec"],
}

# The whole affinity, if it holds nothing else.
node_affinity := array.concat(affinity, ["nodeAffinity"]) if {
	some form in [stored, views.resource]
	some key in ["podAffinity", "podAntiAffinity"]
	object.get(form, affinity, {})[key]
} else := affinity

affinity := array.concat(pod_spec_paths[kind], ["affinity"])

is_gated_pod if {
	kind == "Pod"
	stored.spec.schedulingGates[0]
}

is_suspended_job if {
	kind == "Job"
	stored.spec.suspend == true
}

is_exempt(path) if {
	some prefix in exempt
	paths.is_under(path, prefix)
}

# The changes to each immutable field that has some.
broken[field] := found if {
	input.update
	some field in fields
	found := [change | some change in changes.at(field); not is_exempt(change.path)]
	found != []
}
