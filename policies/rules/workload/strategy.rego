# METADATA
# title: An update strategy must be able to make progress
# description: |
#   `rollingUpdate` belongs to the type `RollingUpdate`, and must allow a Pod either to be added or to be
#   taken away. A DaemonSet does only one of the two.
# custom:
#   severity: error
#   fix: Correct the strategy.
package fleetvet.rules.workload.strategy

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(strategy, ["rollingUpdate"]), fault) if {
	some type in ["DeploymentStrategy", "StatefulSetUpdateStrategy"]
	some strategy in views.nodes[type]
	strategy.value.rollingUpdate
	strategy.value.type in {"Recreate", "OnDelete"}
	fault := sprintf("type %s takes no rollingUpdate", [strategy.value.type])
}

findings contains outcome.refused(update.path, "maxSurge and maxUnavailable cannot both be 0") if {
	some update in views.nodes.RollingUpdateDeployment
	is_zero(update.value.maxSurge)
	is_zero(update.value.maxUnavailable)
}

findings contains outcome.refused(paths.below(strategy, ["rollingUpdate"]), fault) if {
	some strategy in views.nodes.DaemonSetUpdateStrategy
	not strategy.value.type == "OnDelete"
	not pods.has_malformed_field({"path": paths.below(strategy, ["rollingUpdate"])})
	amounts := object.union({"maxSurge": 0, "maxUnavailable": 1}, strategy.value.rollingUpdate)
	count([amount | some amount in amounts; is_zero(amount)]) != 1
	fault := "exactly one of maxSurge and maxUnavailable must be 0, and their defaults are 0 and 1"
}

findings contains outcome.refused(paths.below(spec, ["minReadySeconds"]), fault) if {
	some spec in views.nodes.DeploymentSpec
	deadline := object.get(spec.value, "progressDeadlineSeconds", 600)
	spec.value.minReadySeconds >= deadline
	deadline > 0
	fault := sprintf("minReadySeconds must be less than progressDeadlineSeconds, which is %s", [text.show(deadline)])
}

is_zero(amount) if amount in {0, "0%"}
