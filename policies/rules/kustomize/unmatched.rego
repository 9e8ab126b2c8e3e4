# METADATA
# title: A patch's target or an image should match something
# description: |
#   kustomize skips a patch whose target selects no object, and an entry of `images` that names no image,
#   with no warning. A component is reported only if it matches nothing in any build that uses it.
# custom:
#   severity: warning
#   fix: Correct the name, or remove the entry.
package fleetvet.rules.kustomize.unmatched

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, fault, "the patch is not applied") if {
	some path in input.source.build.unmatched
	path[2] == "target"
	target := object.get(input.object, path, {})

	# A target without a name means "any such object, if there is one".
	fault := sprintf("the target %s %q matches nothing", [object.get(target, "kind", "object"), target.name])
}

findings contains outcome.finding(path, fault, "no image is changed") if {
	some path in input.source.build.unmatched
	path[2] == "name"
	fault := sprintf("no container has the image %q", [input.object[path[0]][path[1]].name])
}
