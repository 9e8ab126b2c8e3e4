# METADATA
# title: A mount must name a volume of the Pod
# description: |
#   The claim templates of a StatefulSet count as volumes, and so does the one named `empty` that Agones
#   adds. A block device needs a claim, and some ways of mounting exclude others.
# custom:
#   severity: error
#   fix: Declare the volume, or correct the mount.
package fleetvet.rules.pod.mounts

import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(mount, ["name"]), fault) if {
	not lost_a_volume
	some mount in uses
	name := mount.value.name
	not name in declared
	fault := sprintf("no volume is named %s%s", [text.show(name), hint(name)])
}

findings contains outcome.invalid(paths.below(mount, ["subPathExpr"]), "subPathExpr excludes subPath") if {
	some mount in views.nodes.VolumeMount
	mount.value.subPathExpr != ""
	mount.value.subPath != ""
}

findings contains outcome.invalid(paths.below(container, ["volumeMounts", i, "mountPropagation"]), fault) if {
	some container in views.nodes.Container
	some i, mount in container.value.volumeMounts
	mount.mountPropagation == "Bidirectional"
	not container.value.securityContext.privileged
	fault := "Bidirectional propagation needs a privileged container"
}

findings contains outcome.invalid(paths.below(mount, ["recursiveReadOnly"]), fault) if {
	some mount in views.nodes.VolumeMount
	mount.value.recursiveReadOnly in {"Enabled", "IfPossible"}
	[object.get(mount.value, "readOnly", false), object.get(mount.value, "mountPropagation", "None")] != [true, "None"]
	fault := "recursiveReadOnly needs readOnly: true and no mountPropagation"
}

findings contains outcome.invalid(paths.below(device, ["name"]), fault) if {
	some device in views.nodes.VolumeDevice
	device.value.name in declared
	not device.value.name in claimed
	fault := sprintf("volume %s is no claim, so it cannot be a block device", [text.show(device.value.name)])
}

findings contains outcome.invalid(paths.below(container, ["volumeDevices", i, field]), fault) if {
	some container in views.nodes.Container
	devices := container.value.volumeDevices
	some field, mount_field in {"name": "name", "devicePath": "mountPath"}
	mounted := {mount[mount_field] | some mount in container.value.volumeMounts}
	some i, device in devices
	device[field] in mounted
	fault := sprintf("%s %s is also in volumeMounts", [field, text.show(device[field])])
}

findings contains outcome.invalid(paths.below(container, ["volumeDevices", i, "name"]), fault) if {
	some container in views.nodes.Container
	devices := container.value.volumeDevices
	some i in lists.repeats({at: device.name | some at, device in devices})
	fault := sprintf("name %s is given twice", [text.show(devices[i].name)])
}

uses contains mount if some mount in views.nodes.VolumeMount

uses contains device if some device in views.nodes.VolumeDevice

declared contains volume.value.name if some volume in views.nodes.Volume

declared contains name if some name in claimed

declared contains injected.token_volume if injected.hides_token

claimed contains volume.value.name if {
	some volume in views.nodes.Volume
	pods.given(volume, ["persistentVolumeClaim", "ephemeral"]) != []
}

claimed contains template.metadata.name if {
	some template in views.resource.spec.volumeClaimTemplates
	is_string(template.metadata.name)
}

# A fault with a finding of its own may hide the volume that is meant.
lost_a_volume if {
	pods.has_malformed_field(pods.spec)
	count(object.get(pods.spec.value, "volumes", [])) == 0
}

lost_a_volume if {
	some volume in pods.spec.value.volumes
	object.get(volume, "name", "") == ""
}

lost_a_volume if {
	views.kind == "StatefulSet"
	some template in views.resource.spec.volumeClaimTemplates
	object.get(template, ["metadata", "name"], "") == ""
}

# Looking for a near name among very many would be slow.
hint(name) := spelling.hint(name, declared) if {
	count(declared) <= 50
} else := ""
