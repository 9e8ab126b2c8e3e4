# METADATA
# title: A Pod should stay within its namespace's LimitRanges
# description: |
#   A LimitRange bounds each container, each Pod and each claim, and fills in the requests and limits that are missing.
#   A default limit below a container's own request makes the Pod invalid. The workload itself is stored in each case.
# related_resources:
#   - https://kubernetes.io/docs/concepts/policy/limit-range/
# custom:
#   severity: warning
#   fix: Set a request and a limit that the LimitRange allows, or change the LimitRange.
package fleetvet.rules.namespace.limit_range

import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.limit_ranges
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.finding(one.path, fault, admitted.consequence) if {
	input.source.namespace.limit_ranges
	admitted.is_pending
	some one in limit_ranges.faults
	not one.container.injected
	fault := sprintf("container %s %s", [one.container.name, one.fault])
}

findings contains outcome.finding(paths.below(pods.spec, ["containers"]), fault, admitted.consequence) if {
	input.source.namespace.limit_ranges
	admitted.is_pending
	some item in admitted.limit_items
	item.value.type == "Pod"
	some side in ["min", "max", "maxLimitRequestRatio"]
	some resource, edge in item.value[side]
	breach := pod_breach(side, resource, resources.milli(edge))
	fault := sprintf("the Pod%s %s, but the LimitRange %s has a %s of %v", [with_sidecar, breach, item.name, side, edge])
}

findings contains outcome.finding(paths.below(claim, steps), fault, claim_consequence) if {
	input.source.namespace.limit_ranges
	views.kind in {"PersistentVolumeClaim", "StatefulSet"}
	not views.live
	some item in admitted.limit_items
	item.value.type == "PersistentVolumeClaim"
	some claim in views.nodes.PersistentVolumeClaim
	size := claim.value.spec.resources.requests.storage
	some side in ["min", "max"]
	edge := item.value[side].storage
	limit_ranges.is_beyond(resources.milli(size), side, resources.milli(edge))
	steps := ["spec", "resources", "requests", "storage"]
	fault := sprintf("the claim requests %v, but the LimitRange %s has a %s of %v", [size, item.name, side, edge])
}

claim_consequence := "refused on apply" if {
	views.kind == "PersistentVolumeClaim"
} else := outcome.admitted_then("its claim is refused")

default with_sidecar := ""

with_sidecar := ", with Agones' sidecar," if {
	pods.by_agones
}

# Completes "the Pod ...".
pod_breach(side, resource, edge) := sprintf("has no %s %s", [resource, admitted.noun[bound]]) if {
	not admitted.has_own_resources
	bound := [one | some one in needed_by[side]; is_absent(one, resource)][0]
} else := sprintf("has %s %s of %s", [resource, bound, admitted.show(resource, admitted.total(bound, resource))]) if {
	bound := [one |
		some one in ["limits", "requests"]
		limit_ranges.is_beyond(admitted.total(one, resource), side, edge)
	][0]
} else := sprintf("has %s limits of %s for requests of %s", [resource, shown[0], shown[1]]) if {
	side == "maxLimitRequestRatio"
	totals := [admitted.total("limits", resource), admitted.total("requests", resource)]
	is_over_ratio(totals[0], totals[1], edge)
	shown := [admitted.show(resource, milli) | some milli in totals]
}

needed_by := {"min": ["requests"], "max": ["limits"], "maxLimitRequestRatio": ["limits", "requests"]}

is_absent(bound, resource) if count([true | some container in admitted.containers; container[bound][resource]]) == 0

is_over_ratio(limit, request, ratio) if limit * 1000 > ratio * request

is_over_ratio(0, _, _)
