# METADATA
# title: Requests and limits must be legal
# description: |
#   A request is at most its limit, and neither is negative. Devices and huge pages cannot be overcommitted:
#   they come in whole units, need a limit, and a request must equal it.
# related_resources:
#   - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
# custom:
#   severity: error
#   fix: Correct the name or the amount.
package fleetvet.rules.pod.resources

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains amount_finding(paths.below(amounts, ["requests", name]), fault) if {
	some amounts in views.nodes.ExceededLimits
	some name, limit in amounts.value.limits
	request := amounts.value.requests[name]
	k8s.parse_quantity(request).milli > k8s.parse_quantity(limit).milli
	resources.milli(limit) >= 0
	fault := sprintf("%s request %s is above its limit %s", [text.shorten(name), text.show(request), text.show(limit)])
}

findings contains object.union(outcome.invalid(path, fault), {"covers": [path]}) if {
	some path in resources.zeroed
	paths.last(paths.parent(path)) == "limits"
	pods.in_pod_spec(path)
	name := paths.last(path)
	name in {"cpu", "memory", "ephemeral-storage"}
	not "volumes" in path
	request := around({"path": path}).requests[name]
	resources.milli(request) > 0
	fault := sprintf("the %s limit has no value, so it is 0 and below the request %s", [name, text.show(request)])
}

findings contains finding if {
	some amount in resources.unusual
	finding := validate(amount)
}

validate(amount) := amount_finding(amount.path, sprintf("%s is negative", [subject(amount)])) if {
	amount.milli < 0
} else := object.union(outcome.invalid(amount.path, fault), {"key": true}) if {
	not resources.is_name(amount.name)
	not resources.is_pod_level(amount.path)
	fault := sprintf("resource %s is not %s", [text.show(amount.name), resources.legal_names])
} else := outcome.invalid(amount.path, sprintf("%s %s", [subject(amount), why_not(amount)])) if {
	resources.is_name(amount.name)
}

why_not(amount) := "is not a whole number" if {
	resources.is_extended(amount.name)
	amount.milli % 1000 != 0
} else := "is not a whole number of pages" if {
	resources.is_huge_pages(amount.name)
	not fills_pages(amount)
} else := "needs a limit of the same amount" if {
	resources.is_exclusive(amount.name)
	paths.last(paths.parent(amount.path)) == "requests"
	not is_covered(amount)
} else := "needs a request or a limit for cpu or memory beside it" if {
	resources.is_huge_pages(amount.name)
	lacks_cpu_and_memory(amount)
}

fills_pages(amount) if {
	size := trim_prefix(amount.name, "hugepages-")
	k8s.is_format("quantity", size)
	resources.milli(size) > 0
	amount.milli % resources.milli(size) == 0
}

# A request above its limit has a finding of its own, and so has a negative or malformed limit.
is_covered(amount) if resources.milli(around(amount).limits[amount.name]) <= amount.milli

is_covered(amount) if {
	limits := array.concat(paths.parent(paths.parent(amount.path)), ["limits"])
	pods.has_malformed_field({"path": limits})
}

lacks_cpu_and_memory(amount) if {
	paths.last(paths.parent(amount.path)) != "overhead"
	not has_cpu_or_memory(around(amount))
	not has_zeroed_cpu_or_memory(amount)
	not inherits_cpu_or_memory(amount)

	# Report only the limit.
	not is_request_with_limit(amount)
}

has_cpu_or_memory(amounts) if {
	some side in ["requests", "limits"]
	some name in ["cpu", "memory"]
	amounts[side][name]
}

has_zeroed_cpu_or_memory(amount) if {
	some path in resources.zeroed
	paths.last(path) in {"cpu", "memory"}
	paths.is_under(path, paths.parent(paths.parent(amount.path)))
}

inherits_cpu_or_memory(amount) if {
	resources.is_pod_level(amount.path)
	some amounts in views.nodes.ResourceRequirements
	has_cpu_or_memory(amounts.value)
}

is_request_with_limit(amount) if {
	paths.last(paths.parent(amount.path)) == "requests"
	around(amount).limits[amount.name]
}

around(amount) := object.get(views.resource, paths.parent(paths.parent(amount.path)), {})

subject(amount) := sprintf("%s %s", [text.shorten(amount.name), text.show(amount.value)])

# Agones' webhook compares the amounts of each container.
amount_finding(path, fault) := outcome.refused(path, fault) if {
	pods.by_agones
	not game_servers.skips_pod_checks
	is_seen_by_webhook(path[count(path) - 5])
} else := outcome.invalid(path, fault)

is_seen_by_webhook("containers") := true

is_seen_by_webhook("initContainers") if versions.webhook_checks_init_resources
