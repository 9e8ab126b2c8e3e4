# METADATA
# title: A PodDisruptionBudget should allow an eviction
# description: |
#   A budget that needs every replica blocks each drain of their nodes, and with it the cluster's upgrades. The rule
#   counts the replicas of the Deployments and StatefulSets that the budget selects, or their autoscaler's
#   `minReplicas`. A budget for game servers or Jobs is meant to block, and is left alone.
# related_resources:
#   - https://kubernetes.io/docs/tasks/run-application/configure-pdb/
# custom:
#   severity: warning
#   fix: "Use maxUnavailable: 1, or run more replicas."
package fleetvet.rules.references.disruption_budget

import data.fleetvet.lib.across.scalers
import data.fleetvet.lib.across.selection
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains {"kind": kind, "optional": true} if {
	selection.budget
	some kind in (targets.workload_kinds | scalers.kinds)
}

facts contains selection.budget

facts contains scalers.fact

facts contains fact if some fact in targets.workload_facts

findings contains object.union(outcome.across(one, ["spec", field], fault, consequence), via) if {
	some one in selection.selectors
	one.kind == "PodDisruptionBudget"
	workloads := [workload | some workload in selection.selected(one); meets(workload.labels, one.expressions)]
	counts := [replicas_of(workload) | some workload in workloads]
	count(counts) == count(workloads)
	replicas := sum(counts)
	replicas > 0
	some field, bound in one.bounds
	allows_none(field, bound, replicas)
	fault := sprintf("%s %s allows no eviction, as the budget selects %s", [
		field,
		text.show(bound),
		text.counted(replicas, "replica"),
	])
	consequence := "admitted, but a drain of their nodes never ends"
	via := targets.via(workloads[0], ["spec", "replicas"], sprintf("where the %s is defined", [workloads[0].kind]))
}

meets(labels, expressions) if {
	every expression in expressions {
		meets_one(labels, expression)
	}
}

meets_one(labels, expression) if {
	given := expression.key in object.keys(labels)
	listed := object.get(labels, expression.key, null) in object.get(expression, "values", [])
	{"In": listed, "NotIn": listed == false, "Exists": given, "DoesNotExist": given == false}[expression.operator]
}

# The fewest replicas that run. Undefined if that is not known.
replicas_of(workload) := replicas if {
	workload.kind in {"Deployment", "ReplicaSet", "StatefulSet"}
	targets.is_certain(workload)
	replicas := least_of(workload)
	is_number(replicas)
}

least_of(workload) := least[0] if {
	least := scaled[workload.object]
} else := workload.replicas if {
	workload.replicas != null
} else := 1

scaled := {index: least |
	some index in {pair[0] | some pair in scaled_pairs}
	least := [pair[1] | some pair in scaled_pairs; pair[0] == index]
}

scaled_pairs := [[workload.object, scaler.least] |
	some scaler in scalers.in_run
	some workload in scalers.workloads_of(scaler)
]

allows_none("maxUnavailable", bound, _) if bound in {0, "0%"}

allows_none("minAvailable", bound, replicas) if {
	is_number(bound)
	bound >= replicas
}

# A percentage is rounded up.
allows_none("minAvailable", bound, replicas) if {
	is_string(bound)
	regex.match(`^[1-9][0-9]{0,2}%$`, bound)
	to_number(trim_suffix(bound, "%")) * replicas > 100 * (replicas - 1)
}
