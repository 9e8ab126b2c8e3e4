# METADATA
# title: A LimitRange's bounds and defaults must be in order
# description: |
#   For each resource, `min`, `defaultRequest`, `default` and `max` rise in that order. A Pod takes no
#   defaults, and a claim needs a bound on its storage.
# custom:
#   severity: error
#   fix: Correct the amount or the name.
package fleetvet.rules.quota.limit_ranges

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.invalid(limit, [lesser, name], fault) if {
	some limit in views.nodes.LimitRangeItem
	some name in {name | some bound in order; some name, _ in limit.value[bound]}
	given := [bound | some bound in order; limit.value[bound][name]]
	some i, lesser in given
	greater := given[i + 1]
	[low, high] := [limit.value[lesser][name], limit.value[greater][name]]
	resources.milli(low) > resources.milli(high)
	fault := sprintf("%s %s %s is above %s %s", [text.shorten(name), lesser, text.show(low), greater, text.show(high)])
}

findings contains fields.invalid(limit, ["maxLimitRequestRatio", name], fault) if {
	some limit in views.nodes.LimitRangeItem
	some name, ratio in limit.value.maxLimitRequestRatio
	fault := sprintf("ratio %s %s", [text.show(ratio), why_not_ratio(limit.value, name, resources.milli(ratio))])
}

findings contains fields.invalid(limit, ["defaultRequest", name], fault) if {
	some limit in views.nodes.LimitRangeItem
	some name, request in limit.value.defaultRequest
	resources.is_exclusive(name)
	resources.milli(request) < resources.milli(limit.value["default"][name])
	fault := sprintf("%s cannot be overcommitted, so defaultRequest must equal default", [text.shorten(name)])
}

findings contains object.union(fields.invalid(limit, [bound, name], fault), {"key": true}) if {
	some limit in views.nodes.LimitRangeItem
	limit.value.type in {"Container", "Pod"}
	some bound in array.concat(order, ["maxLimitRequestRatio"])
	some name, _ in limit.value[bound]
	not resources.is_name(name)
	fault := sprintf("resource %s is not %s", [text.show(name), resources.legal_names])
}

findings contains fields.invalid(limit, [name], sprintf("type Pod takes no %s", [name])) if {
	some limit in views.nodes.LimitRangeItem
	limit.value.type == "Pod"
	some name in ["default", "defaultRequest"]
	count(limit.value[name]) > 0
}

findings contains fields.invalid(limit, [], "type PersistentVolumeClaim needs storage under min or max") if {
	some limit in views.nodes.LimitRangeItem
	limit.value.type == "PersistentVolumeClaim"
	every bound in ["min", "max"] {
		not limit.value[bound].storage
		not paths.below(limit, [bound, "storage"]) in resources.zeroed
		not pods.has_malformed_field({"path": paths.below(limit, [bound])})
	}
}

order := ["min", "defaultRequest", "default", "max"]

why_not_ratio(limit, name, milli) := "is below 1" if {
	milli < 1000
} else := "is above max divided by min" if {
	least := resources.milli(limit.min[name])
	least > 0
	least <= resources.milli(limit.max[name])
	milli / 1000 > resources.milli(limit.max[name]) / least
}
