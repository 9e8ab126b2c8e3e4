# METADATA
# title: An owner must be named in full
# description: |
#   An owner reference needs the `uid` that the cluster gave the owner, so one can rarely be written by
#   hand. An object has at most one controller.
# custom:
#   severity: error
#   fix: Remove the owner, or copy it from the cluster.
package fleetvet.rules.metadata.owners

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains verdict(metadata, ["ownerReferences", i, field], sprintf("%s is required", [field])) if {
	some metadata in views.nodes.ObjectMeta
	some i, owner in metadata.value.ownerReferences
	some field in ["apiVersion", "kind", "name", "uid"]
	object.get(owner, field, "") == ""
}

findings contains verdict(metadata, ["ownerReferences", i, "apiVersion"], fault) if {
	some metadata in views.nodes.ObjectMeta
	some i, owner in metadata.value.ownerReferences
	regex.match(`/.*/|/$`, owner.apiVersion)
	fault := sprintf("apiVersion %s is not VERSION or GROUP/VERSION", [text.show(owner.apiVersion)])
}

findings contains outcome.refused(["metadata", "ownerReferences", i, "controller"], "an object has one controller") if {
	owners := views.resource.metadata.ownerReferences
	kinds.is_stored
	some i in lists.repeats({at: true | some at, owner in owners; owner.controller == true})

	# The API server drops an exact copy.
	not owners[i] in array.slice(owners, 0, i)
}

# Only Agones copies the owners of a Pod template.
verdict(metadata, steps, fault) := outcome.refused(paths.below(metadata, steps), fault) if {
	metadata.path == ["metadata"]
	kinds.is_stored
} else := outcome.invalid(paths.below(metadata, steps), fault) if {
	pods.by_agones
	paths.parent(metadata.path) == paths.parent(pods.spec.path)
}
