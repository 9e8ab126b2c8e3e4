# The keys of ConfigMaps and Secrets that the current object's Pod cannot start without.
package fleetvet.lib.across.uses

import data.fleetvet.lib.across.references
import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {kind, name, key, path, by} for each key, where "by" is env, items or subPath.
keys contains key_use(kind, node.value.name, paths.below(node, ["key"]), node.value.key, "env") if {
	some type, kind in {"ConfigMapKeySelector": "ConfigMap", "SecretKeySelector": "Secret"}
	some node in views.nodes[type]
	not node.value.optional
}

keys contains key_use(kind, name, paths.below(node, ["items", index, "key"]), item.key, "items") if {
	some type in ["ConfigMapProjection", "ConfigMapVolumeSource", "SecretProjection", "SecretVolumeSource"]
	some node in views.nodes[type]
	not node.value.optional
	some index, item in node.value.items
	some field, [kind, _] in references.in_pods[type]
	name := node.value[field]
}

keys contains key_use(kind, name, paths.below(mount, ["subPath"]), mount.value.subPath, "subPath") if {
	some mount in views.nodes.VolumeMount
	regex.match(`^[-\w][-.\w]*$|^\.\w[-.\w]*$`, mount.value.subPath)
	some [kind, name] in object.get(whole_volumes, [mount.value.name], [])
}

# The volumes that have a file for each key.
whole_volumes := {name: found |
	some name in {volume.name | some volume in pods.spec.value.volumes}
	found := [[kind, source[field]] |
		some volume in pods.spec.value.volumes
		volume.name == name
		some type, [kind, field] in {"configMap": ["ConfigMap", "name"], "secret": ["Secret", "secretName"]}
		source := volume[type]
		not source.optional
		count(object.get(source, "items", [])) == 0
	]
}

key_use(kind, name, path, key, by) := {"kind": kind, "name": name, "key": key, "path": path, "by": by} if {
	name != ""
	regex.match(`^[-.\w]+$`, key)
	derived.template
}
