# METADATA
# title: A field must exist in the Agones that gets it
# description: |
#   Wasm policies came in Agones 1.53, and a Fleet's `status.allocations` in 1.59.
#   [Versions](../versions.md) says how to name the target.
# custom:
#   severity: error
#   fix: Remove the field, or name the cluster's release with --agones-version.
#   partial: true
#   assumes: [agones.version]
package fleetvet.rules.agones.recent_fields

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains finding(wasm.path, "wasm is new in Agones 1.53") if {
	versions.lacks_wasm
	some wasm in views.nodes.WasmPolicy
}

findings contains finding(["status", "allocations"], "allocations is new in Agones 1.59") if {
	versions.lacks_allocations_status
	views.kind == "Fleet"
	views.resource.status.allocations
}

finding(path, fault) := object.union(outcome.finding(path, fault, consequence), {"key": true, "covers": [path]}) if {
	not pods.was_decoded
	consequence := sprintf("%s refuses it on apply", [versions.agones_name])
}
