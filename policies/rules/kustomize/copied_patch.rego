# METADATA
# title: A copied patch should not keep its sibling's name
# description: |
#   An overlay's patch has the same value as that of the overlay beside it, with that one's name in it, although in
#   another value the name was changed.
# custom:
#   severity: warning
#   fix: Give it this overlay's name. If both are meant to share the value, move it to their base.
package fleetvet.rules.kustomize.copied_patch

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.finding([], fault, "both overlays get the same value") if {
	copied := input.source.build.copied
	fault := sprintf("%s names the overlay %s, though this is %s", [
		copied.field,
		text.show(copied.sibling),
		text.show(copied.own),
	])
}
