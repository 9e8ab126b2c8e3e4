# METADATA
# title: A hook must be one that Argo CD knows, and only a hook may lack a name
# description: |
#   Argo CD never applies a hook of an unknown type, and still reports success. It makes a name from
#   `generateName` only for a hook.
# custom:
#   severity: error
#   fix: Correct the hook's type, or give the object a name.
package fleetvet.rules.argo.hooks

import data.fleetvet.lib.k8s.server_side
import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.update.delivery

findings contains outcome.finding(["metadata", "annotations", key], fault, "Argo CD never applies the object") if {
	input.source.applied.tool == "argo"
	count(delivery.words(key) & types) == 0
	not delivery.annotations["helm.sh/hook"]
	some word in delivery.words(key)
	fault := sprintf("%s is not a type of hook%s", [text.show(word), spelling.hint(word, types)])
}

findings contains outcome.finding(["metadata", "generateName"], "the object has no name, and is no hook", fails) if {
	input.source.applied.tool == "argo"
	server_side.lacks_name
	not delivery.is_hook
}

key := "argocd.argoproj.io/hook"

types := {"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete", "Skip"}

fails := "the sync fails"
