# Follows the references of references.rego to their targets. A rule takes its seeks and its facts from here.
package fleetvet.lib.across.wiring

import data.fleetvet.lib.across.opaque
import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

seeks contains {"kind": one.kind, "name": one.name, "optional": true} if some one in followed

seeks contains offer if some offer in targets.offers

seeks contains opaque.sought if {
	input.source.scoped
	some _ in followed
}

seeks contains opaque.offer

facts contains opaque.fact

facts contains fact if some fact in targets.facts

facts contains targets.packed("References", {
	"uses": followed,
	"rendered": targets.is_rendered,
	"kustomized": object.get(input.source, "kustomized", false),
	"release": release,
}) if {
	some _ in followed
}

# Most charts put the release's name in this label. fleetvet renders one that nothing deploys as "release-name".
default release := "release-name"

release := views.resource.metadata.labels["app.kubernetes.io/instance"]

# The rules on autoscalers look their workloads up themselves.
followed contains one if {
	some one in references.written
	one.kind in targets.kinds
}

# The rest is evaluated across objects.

referrers := targets.unpacked("References")

# [referrer, reference, the objects that it may mean]
resolved := [[referrer, use, [target | some target in found; not is_left_out(referrer, target)]] |
	some referrer in referrers
	some use in referrer.uses
	found := targets.named(referrer, use.kind, use.namespace, use.name)
]

is_left_out(referrer, target) if {
	input.objects[target.object].unlisted
	not input.objects[referrer.object].unlisted
	referrer.scope != ""
}

# [referrer, reference] for each target that is needed and not found. A patch shows that its object exists.
unresolved := [[referrer, use] |
	some [referrer, use, []] in resolved
	not use.optional
	not [use.kind, use.name] in references.provided
	not [use.kind, use.name] in patched
]

# A file that is commented out of a kustomization is checked as a patch, but shows nothing.
patched := {[item.facts.of, item.facts.name] |
	some item in input.objects
	item.facts.kind == "Patch"
	not item.unlisted
}

# An object that some reference reaches is there for that one.
is_used(target) if [target.object, target.name] in used

used := {[target.object, target.name] | some [_, _, found] in resolved; some target in found}

finding(referrer, use, fault) := outcome.across(referrer, use.path, fault, consequence) if {
	consequence := concat("", ["admitted, but ", use.otherwise])
}
