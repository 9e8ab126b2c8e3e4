# METADATA
# title: A toleration must be consistent
# description: |
#   Without a key it must use `Exists`, which takes no value, and only `NoExecute` can be tolerated for a
#   time.
# custom:
#   severity: error
#   fix: Correct the operator or the effect.
package fleetvet.rules.pod.tolerations

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(toleration, ["operator"]), "without a key, operator must be Exists") if {
	some toleration in views.nodes.Toleration
	object.get(toleration.value, "key", "") == ""
	object.get(toleration.value, "operator", "") in {"", "Equal"}
	not pods.has_malformed_field(toleration)
}

findings contains outcome.invalid(paths.below(toleration, ["value"]), "operator Exists takes no value") if {
	some toleration in views.nodes.Toleration
	toleration.value.operator == "Exists"
	toleration.value.value != ""
}

findings contains outcome.invalid(paths.below(toleration, ["tolerationSeconds"]), fault) if {
	some toleration in views.nodes.Toleration
	toleration.value.tolerationSeconds
	object.get(toleration.value, "effect", "") in {"", "NoSchedule", "PreferNoSchedule"}
	fault := "tolerationSeconds needs effect: NoExecute"
}
