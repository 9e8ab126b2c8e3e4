# METADATA
# title: A change should not remove an object that another still needs
# description: |
#   With `--base`, a reference that found its target in the base no longer does. The target, or the object that made
#   it, is removed or renamed, so it was not applied from elsewhere.
#   One that its settings keep in the cluster is left out.
# custom:
#   severity: warning
#   fix: Restore the object, or change the reference too.
package fleetvet.rules.removal.still_needed

import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.across.wiring
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in wiring.seeks

seeks contains {"kind": use.kind, "name": use.name, "optional": true} if some use in unfollowed

facts contains fact if some fact in wiring.facts

facts contains targets.packed("Unfollowed", {"uses": unfollowed}) if some _ in unfollowed

# Nothing else makes these targets, such as an autoscaler's Fleet, so a removed one is missing.
unfollowed contains use if {
	some use in references.needed
	not use.kind in targets.kinds
}

findings contains object.union(outcome.across(referrer, use.path, fault, consequence), via) if {
	some _ in removed
	some [referrer, use] in array.concat(wiring.unresolved, others)
	target := [one | some one in removed[[use.kind, use.name]]; is_meant(referrer, use, one)][0]
	fault := described(use, target)
	consequence := concat("", ["once it is gone, ", use.otherwise])
	via := targets.via(target, ["metadata", "name"], "where the base defines it")
}

others := [[referrer, use] | some referrer in targets.unpacked("Unfollowed"); some use in referrer.uses]

gone := targets.unpacked("Removed")

removed := {key: found |
	some key in {one.target | some one in gone}
	found := [one | some one in gone; one.target == key]
}

is_meant(referrer, use, target) if {
	referrer.directory == target.directory
	targets.may_share(use.namespace, target.namespace)
}

# A loose file that refers to a part of a build may itself be left over from that build.
is_meant(referrer, use, target) if {
	count({referrer.scope == "", target.scope == ""}) == 1
	use.namespace == target.namespace
	use.namespace != ""
}

is_meant(_, use, _) if use.kind in references.in_no_namespace

described(use, target) := sprintf("the change removes %s %s", [use.kind, text.show(use.name)]) if {
	target.kind == use.kind
} else := sprintf("the change removes the %s that makes %s %s", [target.kind, use.kind, text.show(use.name)])
