# METADATA
# title: A wildcard must not be listed with what it already matches
# description: |
#   In the rules of webhooks, admission policies and flow schemas, `*` is the only item of its list. Among
#   admission's resources `*` matches no subresource, so `pods/log` may stand beside it.
# custom:
#   severity: error
#   fix: Remove the wildcard, or the other items.
package fleetvet.rules.admission.wildcards

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.invalid(list, [], sprintf(`"*" must be the only item of %s`, [paths.last(list.path)])) if {
	some list in views.nodes.WildcardList
	"*" in list.value
	count(list.value) > 1
}

findings contains fields.invalid(list, [i], sprintf("%q already matches %s", [wildcard, text.show(name)])) if {
	some list in views.nodes.AdmissionResources
	some at, wildcard in list.value
	contains(wildcard, "*")
	some i, name in list.value
	i != at
	overlaps(list.value, at, i)
}

# The API server misses some overlaps, depending on the order. These are the ones that it refuses.
overlaps(names, at, _) if names[at] == "*/*"

overlaps(names, at, i) if {
	names[at] == "*"
	names[i] != "*"
	i == max({place | some place, name in names; not contains(name, "/")})
}

overlaps(names, at, i) if {
	at < i
	[resource, subresource] := split(names[i], "/")
	names[at] in {concat("/", [resource, "*"]), concat("/", ["*", subresource])}
}
