# METADATA
# title: A PersistentVolume must have a size and one source
# description: |
#   Its `capacity` holds `storage` and nothing else. A `local` volume also needs the `nodeAffinity` that
#   says where it is. A VolumeAttachment names a volume or holds one, but not both.
# custom:
#   severity: error
#   fix: Correct the volume.
package fleetvet.rules.storage.volumes

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains fields.invalid(spec, ["capacity"], "capacity must hold only storage, above zero") if {
	views.kind == "PersistentVolume"
	some spec in views.nodes.PersistentVolumeSpec
	not has_size(spec)
	not pods.has_malformed_field({"path": paths.below(spec, ["capacity"])})
}

findings contains fields.invalid(spec, [], "a source such as csi, nfs or local is required") if {
	some spec in views.nodes.PersistentVolumeSpec
	sources(spec) == []
}

# The API server takes a flexVolume beside some other sources.
findings contains fields.at_most_one(spec, [name | some name in sources(spec); name != "flexVolume"]) if {
	some spec in views.nodes.PersistentVolumeSpec
}

findings contains fields.required(spec, "nodeAffinity", "for a local volume") if {
	some spec in views.nodes.PersistentVolumeSpec
	spec.value.local
}

findings contains fields.needs(spec, "volumeAttributesClassName", "a csi source") if {
	some spec in views.nodes.PersistentVolumeSpec
	spec.value.volumeAttributesClassName
	not spec.value.csi
}

findings contains fields.invalid(spec, ["accessModes"], "ReadWriteOncePod excludes other modes") if {
	some spec in views.nodes.PersistentVolumeSpec
	"ReadWriteOncePod" in spec.value.accessModes
	count({mode | some mode in spec.value.accessModes}) > 1
}

findings contains fields.invalid(spec, ["persistentVolumeReclaimPolicy"], `the hostPath "/" cannot be recycled`) if {
	some spec in views.nodes.PersistentVolumeSpec
	spec.value.persistentVolumeReclaimPolicy == "Recycle"
	regex.match(`^(/\.?)+$`, spec.value.hostPath.path)
}

findings contains fields.exactly_one(source, ["persistentVolumeName", "inlineVolumeSpec"]) if {
	some source in views.nodes.VolumeAttachmentSource
}

has_size(spec) if {
	count(spec.value.capacity) == 1
	resources.milli(spec.value.capacity.storage) > 0
}

sources(spec) := sort(object.keys(spec.value) - {
	"accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity", "persistentVolumeReclaimPolicy",
	"storageClassName", "volumeAttributesClassName", "volumeMode",
})
