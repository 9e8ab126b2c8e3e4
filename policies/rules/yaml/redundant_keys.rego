# METADATA
# title: A chart should not give a key twice, even with one value
# description: |
#   Most often a template writes a label that a helper has written too. Helm takes that and nothing is
#   lost, but kustomize refuses the output, also as a post-renderer.
# custom:
#   severity: warning
#   fix: Remove one of the two.
#   partial: true
#   written: true
package fleetvet.rules.yaml.redundant_keys

import data.fleetvet.lib.yaml.duplicates

findings contains duplicates.finding(duplicate, "nothing is lost, but strict readers such as kustomize refuse it") if {
	some duplicate in input.source.duplicates
	duplicates.is_harmless(duplicate)
}
