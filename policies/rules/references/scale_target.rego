# METADATA
# title: An autoscaler should name a workload that exists
# description: |
#   A HorizontalPodAutoscaler or a ScaledObject with a wrong target only gets a condition. The rule reports a wrong API
#   group, and a missing target if the same directory or build has it under another kind, namespace or spelling. A
#   chart's autoscaler should find its target in the release, if that has workloads of the kind.
# custom:
#   severity: warning
#   fix: Give scaleTargetRef the apiVersion, the kind and the name of the workload.
package fleetvet.rules.references.scale_target

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.scalers
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains {"kind": kind, "name": scalers.target.name} if {
	scalers.target.kind in object.keys(scalers.groups)
	some kind in {scalers.target.kind, "DaemonSet", "Deployment", "Rollout", "StatefulSet"}
}

facts contains scalers.fact

facts contains fact if some fact in targets.workload_facts

# The controller looks the kind up by its group, so an old version does no harm.
findings contains outcome.across(scaler, ["spec", "scaleTargetRef", "apiVersion"], fault, consequence) if {
	some scaler in scalers.in_run
	[group, _] := split(scaler.target.api_version, "/")
	wanted := scalers.groups[scaler.target.kind]
	group != wanted
	is_wrong_group(scaler, group)
	fault := sprintf("the %s is in the group %s, not in %s", [scaler.target.kind, wanted, text.show(group)])
}

findings contains object.union(outcome.across(scaler, path, miss.fault, consequence), via) if {
	some scaler in scalers.in_run
	scalers.groups[scaler.target.kind]
	scalers.workloads_of(scaler) == []
	not [scaler.target.kind, scaler.target.name] in neighbours.patches
	miss := missed(scaler, scaler.target)
	path := ["spec", "scaleTargetRef", object.get(miss, "field", "name")]
	via := targets.via(miss.target, miss.path, sprintf("where that %s is defined", [miss.target.kind]))
}

consequence := "admitted, but nothing is scaled"

is_wrong_group(_, "extensions")

# Other projects have kinds of the same names.
is_wrong_group(scaler, group) if {
	workloads := scalers.workloads_of(scaler)
	count(workloads) > 0
	not group in {workload.group | some workload in workloads}
	every workload in workloads {
		workload.group == scalers.groups[workload.kind]
	}
}

missed(scaler, target) := {"target": other, "path": ["kind"], "field": "kind", "fault": fault} if {
	other := [one |
		some kind in ["DaemonSet", "Deployment", "Rollout", "StatefulSet"]
		some one in targets.named(scaler, kind, scaler.namespace, target.name)
	][0]
	fault := sprintf("%s is a %s, not a %s", [text.show(target.name), other.kind, target.kind])
} else := miss if {
	miss := near_miss.of(scaler, target.kind, scaler.namespace, target.name)
} else := {"target": other, "path": ["metadata", "name"], "fault": fault} if {
	scaler.rendered
	others := targets.beside(scaler, target.kind)
	other := others[0]
	names := text.either([text.show(one.name) | some one in array.slice(others, 0, 5)])
	fault := sprintf("the release has no %s named %s, only %s", [target.kind, text.show(target.name), names])
}
