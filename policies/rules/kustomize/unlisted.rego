# METADATA
# title: A new file should be listed in its kustomization
# description: |
#   With `--base`, the change adds a manifest beside a kustomization, or a directory beside those that a kustomization
#   lists, and nothing includes it. An entry in a comment counts as left out on purpose.
# custom:
#   severity: warning
#   fix: Add it to the kustomization's resources, or to its patches if it is one.
package fleetvet.rules.kustomize.unlisted

import data.fleetvet.lib.outcome

findings contains outcome.finding([], fault, "it is not deployed") if {
	unlisted := input.source.change.unlisted
	fault := sprintf("%s is new, but %s does not list it", [unlisted.entry, unlisted.kustomization])
}
