# Finds the workloads whose Pods a selector matches, within the same bounds as a name in targets.rego.
package fleetvet.lib.across.selection

import data.fleetvet.lib.across.targets
import data.fleetvet.lib.views

seeks contains {"kind": kind, "optional": true} if some kind in targets.workload_kinds

# The fact of a Service that selects Pods.
service := targets.packed("Selecting", {"labels": views.resource.spec.selector, "named_ports": named_ports}) if {
	views.kind == "Service"
	count(views.resource.spec.selector) > 0
	not views.resource.spec.type == "ExternalName"
	not views.problems.type
}

# That of a PodDisruptionBudget.
budget := targets.packed("Selecting", {"labels": labels, "bounds": bounds, "expressions": expressions}) if {
	views.kind == "PodDisruptionBudget"
	not views.problems.type
	bounds := object.filter(views.resource.spec, {"minAvailable", "maxUnavailable"})
	count(bounds) == 1
	expressions := object.get(views.resource.spec.selector, "matchExpressions", [])
	labels := object.union_n(array.concat(
		[{one.key: one.values[0]} | some one in expressions; one.operator == "In"; count(one.values) == 1],
		[object.get(views.resource.spec.selector, "matchLabels", {})],
	))
}

named_ports := [{"index": index, "name": port.targetPort, "protocol": object.get(port, "protocol", "TCP")} |
	some index, port in views.resource.spec.ports
	is_string(port.targetPort)
	regex.match(`^[a-z0-9-]*[a-z][a-z0-9-]*$`, port.targetPort)
]

# The rest is evaluated across objects. Each selector has its equalities under "labels".

selectors := targets.unpacked("Selecting")

services := [one | some one in selectors; one.kind == "Service"]

# The workloads whose Pods have the selector's labels. Undefined if there are too many to compare.
selected(selector) := near if {
	near := [workload |
		some workload in candidates(["in", selector.directory], selector)
		targets.may_share(selector.namespace, workload.namespace)
		has_all(workload.labels, selector.labels)
	]
	count(near) > 0
} else := [workload | some workload in far; has_all(workload.labels, selector.labels)] if {
	candidates(["in", selector.directory], selector)
	far := candidates(["of", selector.namespace], selector)
}

# By the kind of selector, the workloads that one of them selects.
taken := {kind: {workload.object | some one in selectors; one.kind == kind; some workload in selected(one)} |
	some kind in ["PodDisruptionBudget", "Service"]
}

has_all(labels, wanted) if object.filter(labels, wanted) == wanted

# Those at the place that have the selector's rarest label, on the Pod or around it.
candidates(place, selector) := [targets.workloads[index] | some index in shortest] if {
	[length, key] := min({[count(object.get(by_label, [[place, name, value]], [])), [place, name, value]] |
		some name, value in selector.labels
	})
	length <= targets.limit
	shortest := object.get(by_label, [key], [])
}

by_label := {key: found |
	some key in {pair[0] | some pair in label_pairs}
	found := {pair[1] | some pair in label_pairs; pair[0] == key}
}

label_pairs := [[[place, name, value], index] |
	some index, workload in targets.workloads
	some labels in [workload.labels, workload.outer]
	some name, value in labels
	[name, value] in wanted
	some place in targets.places(workload)
]

wanted := {[name, value] | some selector in selectors; some name, value in selector.labels}
