# METADATA
# title: A change should not delete what cannot be made again
# description: |
#   With `--base`, Flux, Argo CD or Helm deletes a claim, a Namespace, a CRD, a Fleet, or a StatefulSet that owns its
#   claims. The object is removed or renamed, or so is the Kustomization, release or Application that deploys it.
#   An object that its settings keep, or that only moves, is left out. So is a claim that names its volume.
# custom:
#   severity: warning
#   fix: Restore it, or first deploy the setting that keeps it. If the loss is meant, add a waiver.
package fleetvet.rules.removal.data_loss

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains object.union(outcome.finding([], fault, loss), {"fix": fix}) if {
	input.source.change.deleted
	fault := sprintf("%s is %s", [deleted.title, deleted.how])
	fix := sprintf("If that is not meant, restore it, or first deploy it with %s.", [keeping])
}

deleted := input.source.change.deleted

type := [deleted.group, deleted.kind]

loss := "its data is lost, unless its volume is retained" if {
	type == ["", "PersistentVolumeClaim"]

	# A volume that was made by hand is retained by default.
	not deleted.spec.volumeName
	object.get(deleted, ["spec", "storageClassName"], null) != ""
} else := concat("", ["everything in it is deleted", still_deployed]) if {
	type == ["", "Namespace"]
} else := concat("", ["every object of its kind is deleted", still_deployed]) if {
	type == ["apiextensions.k8s.io", "CustomResourceDefinition"]
} else := "its allocated game servers are shut down" if {
	type == ["agones.dev", "Fleet"]
} else := "its claims are deleted too" if {
	type == ["apps", "StatefulSet"]
	deleted.spec.persistentVolumeClaimRetentionPolicy.whenDeleted == "Delete"
	deleted.spec.volumeClaimTemplates[0]
}

default still_deployed := ""

still_deployed := sprintf(", including %s that the input keeps, such as %s", [objects, deleted.holds[0]]) if {
	objects := text.counted(count(deleted.holds), "object")
}

default keeping := "the annotation argocd.argoproj.io/sync-options: Prune=false,Delete=false"

keeping := "the annotation kustomize.toolkit.fluxcd.io/prune: disabled" if deleted.tool == "flux"

keeping := "the annotation helm.sh/resource-policy: keep" if deleted.tool == "helm"
