# METADATA
# title: A storage driver needs fields that go together
# description: |
#   Covers the in-tree drivers for iSCSI, Fibre Channel, Flocker, FlexVolume and Azure disks.
# custom:
#   severity: error
#   fix: Correct the volume.
package fleetvet.rules.pod.storage_drivers

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(iscsi, ["secretRef"]), "CHAP authentication needs a secretRef") if {
	some iscsi in views.nodes.ISCSIVolumeSource
	some field in ["chapAuthDiscovery", "chapAuthSession"]
	iscsi.value[field] == true
	not iscsi.value.secretRef
}

findings contains outcome.invalid(paths.below(volume, ["name"]), fault) if {
	some volume in views.nodes.Volume
	volume.value.iscsi.initiatorName
	length := count(concat(":", [volume.value.name, volume.value.iscsi.targetPortal]))
	length > 64
	fault := sprintf("name:targetPortal has %d characters; with an initiatorName the limit is 64", [length])
}

findings contains outcome.invalid(fc.path, "fc needs exactly one of targetWWNs and wwids") if {
	some fc in views.nodes.FCVolumeSource
	not has_one_of(fc, ["targetWWNs", "wwids"])
	not pods.has_malformed_field(fc)
}

findings contains outcome.invalid(paths.below(fc, ["lun"]), "targetWWNs needs a lun from 0 to 255") if {
	some fc in views.nodes.FCVolumeSource
	count(fc.value.targetWWNs) > 0
	not object.get(fc.value, "lun", -1) in numbers.range(0, 255)
}

findings contains outcome.invalid(flocker.path, "flocker needs exactly one of datasetName and datasetUUID") if {
	some flocker in views.nodes.FlockerVolumeSource
	not has_one_of(flocker, ["datasetName", "datasetUUID"])
	not pods.has_malformed_field(flocker)
}

findings contains object.union(outcome.invalid(paths.below(flex, ["options", key]), fault), {"key": true}) if {
	some flex in views.nodes.FlexVolumeSource
	some key, _ in flex.value.options
	regex.match(`(?i)^([^/]*\.)?(kubernetes|k8s)\.io(/|$)`, key)
	fault := sprintf("option %s is in a domain that Kubernetes reserves", [text.show(key)])
}

findings contains outcome.invalid(paths.below(disk, ["diskURI"]), fault) if {
	some disk in views.nodes.AzureDiskVolumeSource
	kind := object.get(disk.value, "kind", "Shared")
	prefix := {"Shared": "https://", "Dedicated": "https://", "Managed": "/subscriptions/"}[kind]
	address := disk.value.diskURI
	not startswith(address, prefix)
	fault := sprintf("diskURI of a %s disk must start with %q", [kind, prefix])
}

has_one_of(node, fields) if count([field | some field in fields; count(node.value[field]) > 0]) == 1
