# METADATA
# title: A claim for a volume must be complete
# description: |
#   Covers PersistentVolumeClaims, ephemeral volumes and the claim templates of a StatefulSet. A claim
#   requests some storage, and a source to fill it from is another claim unless an `apiGroup` is named.
# custom:
#   severity: error
#   fix: Correct the claim.
package fleetvet.rules.pod.volume_claims

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(path, "resources.requests.storage must be given, and above zero") if {
	some claim in views.nodes.PersistentVolumeClaimSpec
	resources.milli(object.get(claim.value, steps, 0)) <= 0
	path := paths.below(claim, steps)
}

findings contains outcome.invalid(paths.below(claim, ["accessModes"]), "ReadWriteOncePod excludes other modes") if {
	some claim in views.nodes.PersistentVolumeClaimSpec
	"ReadWriteOncePod" in claim.value.accessModes
	count({mode | some mode in claim.value.accessModes}) > 1
}

findings contains outcome.invalid(paths.below(source, ["kind"]), fault) if {
	some source in sources
	object.get(source.value, "apiGroup", "") == ""
	source.value.kind != "PersistentVolumeClaim"
	fault := sprintf("kind %s needs an apiGroup", [text.show(source.value.kind)])
}

findings contains outcome.invalid(paths.below(source, ["apiGroup"]), fault) if {
	some source in sources
	group := source.value.apiGroup
	group != ""
	not k8s.is_format("dns-subdomain", group)
	fault := formats.fault("apiGroup", "dns-subdomain", group)
}

findings contains outcome.invalid(paths.below(claim, ["dataSource"]), "dataSource and dataSourceRef differ") if {
	some claim in views.nodes.PersistentVolumeClaimSpec
	claim.value.dataSource != json.remove(claim.value.dataSourceRef, blank_namespace(claim.value.dataSourceRef))
	every field in ["dataSource", "dataSourceRef"] {
		claim.value[field].name != ""
		claim.value[field].kind != ""
	}
}

findings contains refusal.of_pod(paths.below(set, ["volumeClaimTemplates", i, "metadata", "name"]), fault) if {
	some set in views.nodes.StatefulSetSpec
	some i, template in set.value.volumeClaimTemplates
	name := object.get(template, ["metadata", "name"], "")
	not k8s.is_format("dns-label", name)
	fault := sprintf("%s, as the name of a volume must be", [formats.fault("name", "dns-label", name)])
}

steps := ["resources", "requests", "storage"]

sources contains {"path": paths.below(claim, [field]), "value": source} if {
	some claim in views.nodes.PersistentVolumeClaimSpec
	some field in ["dataSource", "dataSourceRef"]
	source := claim.value[field]

	# A PersistentVolumeClaim loses a dataSource that it cannot use before it is checked.
	[views.kind, field] != ["PersistentVolumeClaim", "dataSource"]
}

blank_namespace(reference) := ["namespace" | reference.namespace == ""]
