# METADATA
# title: A volume must have one source and distinct files
# description: |
#   A volume has at most one source, and none means `emptyDir`. A file mode goes up to 511, which is 0777 in
#   octal.
# custom:
#   severity: error
#   fix: Correct the volume.
package fleetvet.rules.pod.volumes

import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(volume.path, fault) if {
	some volume in views.nodes.Volume
	count(volume.value) > 2
	fault := sprintf("a volume takes one source, but this has %s", [concat(" and ", object.keys(volume.value) - {"name"})])
}

findings contains outcome.invalid(source.path, fault) if {
	some source in views.nodes.VolumeProjection
	count(source.value) > 1
	given := [kind | some kind, _ in source.value; features.keeps(source, kind)]
	count(given) > 1
	fault := sprintf("each of the sources is of one kind, but this has %s", [concat(" and ", given)])
}

findings contains outcome.invalid(path, fault) if {
	some volume in views.nodes.ProjectedVolumeSource
	files := {paths.below(volume, ["sources", i, kind, "items", j, "path"]): item.path |
		some i, source in volume.value.sources
		some kind in ["configMap", "downwardAPI", "secret"]
		some j, item in source[kind].items
	}
	some path in lists.repeats(files)
	fault := sprintf("path %s is given twice", [text.show(files[path])])
}

findings contains object.union(outcome.invalid(mode.path, fault), mode_advice(mode.value)) if {
	some mode in views.nodes.FileMode
	not is_mode(mode.value)
	fault := sprintf("%s %s must be from 0 to 511, which is 0777 in octal", [paths.last(mode.path), text.show(mode.value)])
}

findings contains outcome.invalid(paths.below(volume, ["sizeLimit"]), fault) if {
	some volume in views.nodes.EmptyDirVolumeSource
	resources.milli(volume.value.sizeLimit) < 0
	fault := sprintf("sizeLimit %s is negative", [text.show(volume.value.sizeLimit)])
}

findings contains outcome.invalid(paths.below(template, ["metadata", field]), fault) if {
	some template in views.nodes.PersistentVolumeClaimTemplate
	some field, value in template.value.metadata
	not field in {"labels", "annotations"}
	not value in {"", 0, []}
	fault := sprintf("%s cannot be set: the metadata of a claim template takes only labels and annotations", [field])
}

findings contains outcome.invalid(paths.below(claim, ["claimName"]), fault) if {
	views.kind == "Pod"
	views.nodes.EphemeralVolumeSource
	some claim in views.nodes.PersistentVolumeClaimVolumeSource
	claim.value.claimName in created_claims
	fault := sprintf("claim %s is the one made for an ephemeral volume of this Pod", [text.show(claim.value.claimName)])
}

created_claims contains concat("-", [views.resource.metadata.name, volume.value.name]) if {
	some volume in views.nodes.Volume
	volume.value.ephemeral
}

is_mode(number) if {
	number >= 0
	number <= 511
}

mode_advice(number) := {"fix": sprintf("Write 0%s: without the leading zero it is decimal.", [text.show(number)])} if {
	regex.match(`^[0-7]{3}$`, text.show(number))
} else := {}
