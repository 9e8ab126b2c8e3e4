# METADATA
# title: An object's annotations must be ones that Argo CD can sync
# description: |
#   One annotation without a value stops the whole Application. So does `Force=true` on an object that is
#   applied server-side.
# custom:
#   severity: error
#   fix: Give the annotation a value, which may be "", or remove it.
package fleetvet.rules.argo.annotations

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(path, fault, "Argo CD syncs nothing of it"), {"covers": [path]}) if {
	input.source.applied.tool == "argo"
	some key, value in input.object.metadata.annotations
	value == null
	path := ["metadata", "annotations", key]
	fault := sprintf("annotation %s has no value", [text.show(key)])
}

findings contains object.union(outcome.finding(path, fault, "the sync fails"), {"fix": fix}) if {
	input.source.applied == {"tool": "argo", "method": "server-side", "forced": true}
	path := ["metadata", "annotations", "argocd.argoproj.io/sync-options"]
	fault := "Force=true cannot be used with server-side apply"
	fix := "Add Replace=true or ServerSideApply=false to the annotation."
}
