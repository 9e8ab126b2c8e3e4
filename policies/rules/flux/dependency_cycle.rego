# METADATA
# title: Kustomizations and releases must not wait for each other
# description: |
#   Flux applies an object only once all of its `dependsOn` are ready, and does not detect a cycle.
# custom:
#   severity: warning
#   fix: Remove one of the dependencies.
package fleetvet.rules.flux.dependency_cycle

import data.fleetvet.lib.across.wiring
import data.fleetvet.lib.text
import data.fleetvet.lib.views

seeks contains target if {
	views.resource.kind in {"HelmRelease", "Kustomization"}
	some target in wiring.seeks
}

facts contains fact if some fact in wiring.facts

findings contains wiring.finding(referrer, use, fault(referrer, use)) if {
	some [referrer, use, next] in edges
	own := node(referrer)
	own in reachable[next]

	# A cycle is reported once, at the first of its members.
	not has_earlier_member(own)
}

has_earlier_member(own) if {
	some one in reachable[own]
	one < own
	own in reachable[one]
}

reachable := {from: graph.reachable(waits_for, {from}) | some from, _ in waits_for}

# An object has an entry for each of its facts, so its index does not tell it from the others.
node(one) := [one.name, one.namespace, one.kind, one.directory]

edges := [[referrer, use, node(target)] | some [referrer, use, [target]] in wiring.resolved; use.path[1] == "dependsOn"]

waits_for := {from: targets |
	some from in {node(referrer) | some [referrer, _, _] in edges}
	targets := {pair[1] | some pair in pairs; pair[0] == from}
}

pairs := [[node(referrer), next] | some [referrer, _, next] in edges]

fault(referrer, use) := sprintf("%s %s waits for itself", [use.kind, text.show(use.name)]) if {
	[use.name, use.namespace] == [referrer.name, referrer.namespace]
} else := sprintf("%s %s waits in turn for %s", [use.kind, text.show(use.name), text.show(referrer.name)])
