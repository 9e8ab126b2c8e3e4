# The derived Pod's resources as its namespace sees them: with Kubernetes' defaults, and then those of the LimitRanges.
package fleetvet.lib.k8s.admitted

import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

# A Pod that came from a cluster has been admitted already.
is_pending if {
	derived.template
	not pods.is_running
}

consequence := "refused on apply" if {
	views.kind == "Pod"
} else := outcome.admitted_then("its Pod is refused")

# {name, value} for each item of each LimitRange, where the name is the LimitRange's.
limit_items := [{"name": text.show(object.get(range.value, ["metadata", "name"], "")), "value": item} |
	some range in input.source.namespace.limit_ranges
	some item in range.value.spec.limits
]

# The API server fills in an item's default from its max, and its defaultRequest from that or else from its min.
default_limits(item) := object.union(object.get(item, "max", {}), object.get(item, "default", {}))

default_requests(item) := object.union_n([
	object.get(item, "min", {}),
	default_limits(item),
	object.get(item, "defaultRequest", {}),
])

offers contains [bound, resource, amount(quantity, item.name)] if {
	some item in limit_items
	item.value.type == "Container"
	some bound, quantities in {"limits": default_limits(item.value), "requests": default_requests(item.value)}
	some resource, quantity in quantities
}

# An amount is {milli, text}, and "from" names the LimitRange whose default it is.
amount(quantity, from) := {"milli": k8s.parse_quantity(quantity).milli, "text": sprintf("%v", [quantity]), "from": from}

# The server applies LimitRanges in no fixed order. Where their defaults differ, the amount is set but not known.
defaults(bound) := {resource: agreed({offer[2] | some offer in offers; offer[0] == bound; offer[1] == resource}) |
	some resource in {offer[1] | some offer in offers; offer[0] == bound}
}

agreed(amounts) := min(amounts) if {
	count({one.milli | some one in amounts}) == 1
} else := {}

default_amounts := {bound: defaults(bound) | some bound in ["requests", "limits"]}

written(owner, bound) := {resource: object.union(amount(quantity, ""), {"path": path}) |
	some resource, quantity in owner.value.resources[bound]
	path := paths.below(owner, ["resources", bound, resource])
}

# {path, name, injected, runs, requests, limits} for each container. One that "runs" does so for the Pod's whole life.
containers := [{
	"path": container.path,
	"name": text.show(object.get(container.value, "name", "")),
	"injected": object.get(container, "injected", false),
	"runs": runs(field, container.value),
	"limits": overlaid(default_amounts.limits, limits),
	"requests": overlaid(overlaid(default_amounts.requests, limits), written(container, "requests")),
} |
	some field in ["initContainers", "containers"]
	some container in derived.containers[field]
	limits := written(container, "limits")
]

runs(field, container) if {
	field == "containers"
} else := object.get(container, "restartPolicy", "") == "Always"

overlaid(below, above) := object.union(object.remove(below, above), above)

# The Pod sets resources for all its containers together.
has_own_resources if {
	versions.has_gate("PodLevelResources")
	some bound in ["requests", "limits"]
	count(pods.spec.value.resources[bound]) > 0
}

# What the Pod counts for, in thousandths: its containers together, or the peak while its init containers run.
# Undefined if no container has the resource, or if an amount is not known.
total(bound, resource) := k8s.parse_quantity(pods.spec.value.resources[bound][resource]).milli if {
	has_own_resources
} else := max(array.concat([running_before(count(containers), bound, resource)], peaks)) if {
	not has_own_resources
	amounts := [container[bound][resource] | some container in containers]
	count(amounts) > 0
	not {} in amounts
	peaks := [peak |
		some index, container in containers
		not container.runs
		peak := object.get(container[bound], [resource, "milli"], 0) + running_before(index, bound, resource)
	]
}

running_before(end, bound, resource) := sum([container[bound][resource].milli |
	some container in array.slice(containers, 0, end)
	container.runs
])

# Thousandths as a message shows them.
show(resource, milli) := sprintf("%sMi", [text.show(ceil(milli / 1048576000))]) if {
	regex.match(`(memory|storage)$|hugepages-`, resource)
} else := text.show(milli / 1000)

noun := {"requests": "request", "limits": "limit"}
