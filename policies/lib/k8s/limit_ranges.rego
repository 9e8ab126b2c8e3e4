# What a LimitRange holds against one container of the derived Pod.
package fleetvet.lib.k8s.limit_ranges

import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.paths

# {container, path, fault}. The fault completes "container X ...".
faults contains fault(container, bound, resource, sprintf("but the LimitRange %s %s %v", [item.name, verb, edge])) if {
	some item in for_containers
	some container in admitted.containers
	some side, verb in {"min": "needs at least", "max": "allows at most"}
	some resource, edge in item.value[side]
	bound := first_beyond(container, resource, side, resources.milli(edge))
}

faults contains fault(container, "limits", resource, rest) if {
	some item in for_containers
	some container in admitted.containers
	some resource, ratio in item.value.maxLimitRequestRatio
	request := container.requests[resource]
	request.milli > 0
	container.limits[resource].milli * 1000 > resources.milli(ratio) * request.milli
	rest := sprintf("more than the %v times its request of %s that the LimitRange %s allows", [
		ratio,
		describe(request),
		item.name,
	])
}

faults contains {"container": container, "path": paths.below(container, ["resources"]), "fault": lack} if {
	some item in for_containers
	some container in admitted.containers
	some resource, _ in item.value.maxLimitRequestRatio
	bound := [one | some one in ["limits", "requests"]; is_unset(container[one], resource)][0]
	lack := sprintf("has no %s %s, which the LimitRange %s needs for its maxLimitRequestRatio", [
		resource,
		admitted.noun[bound],
		item.name,
	])
}

# The Pod is validated after it has got its defaults.
faults contains fault(container, "requests", resource, sprintf("above its limit of %s", [describe(limit)])) if {
	some container in admitted.containers
	some resource, limit in container.limits
	limit.from != ""
	container.requests[resource].milli > limit.milli
	not exceeds_a_max(container, resource)
}

for_containers := [item | some item in admitted.limit_items; item.value.type == "Container"]

exceeds_a_max(container, resource) if {
	some item in for_containers
	container.requests[resource].milli > resources.milli(item.value.max[resource])
}

is_unset(amounts, resource) if not amounts[resource]

is_unset(amounts, resource) if amounts[resource].milli == 0

# Of a request and a limit that are both out of bounds, one is reported: the one that the user wrote, or else the limit.
first_beyond(container, resource, side, edge) := min({[amount.from, bound] |
	some bound in ["requests", "limits"]
	amount := container[bound][resource]
	is_beyond(amount.milli, side, edge)
})[1]

is_beyond(milli, "min", edge) if milli < edge

is_beyond(milli, "max", edge) if milli > edge

fault(container, bound, resource, rest) := {
	"container": container,
	"path": object.get(amount, "path", paths.below(container, ["resources"])),
	"fault": sprintf("has a %s %s of %s, %s", [resource, admitted.noun[bound], describe(amount), rest]),
} if {
	amount := container[bound][resource]
}

describe(amount) := amount.text if {
	amount.from == ""
} else := sprintf("%s by default of the LimitRange %s", [amount.text, amount.from])
