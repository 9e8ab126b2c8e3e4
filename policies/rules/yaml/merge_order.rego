# METADATA
# title: A merge key must come before the keys that override it
# description: |
#   By the YAML specification a map's own keys win over merged ones. In kubectl's parser the later one
#   wins, so a key written above `<<` is replaced.
# custom:
#   severity: warning
#   fix: Move the merge key (<<) to the top of its map.
#   partial: true
#   written: true
package fleetvet.rules.yaml.merge_order

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains outcome.finding(replaced.path, fault, "kubectl sends this value instead") if {
	some replaced in input.source.merged_over
	fault := sprintf(
		"a merge key (<<) overrides %s, which is written above it%s",
		[text.show(paths.last(replaced.path)), where(replaced)],
	)
}

# Line numbers in rendered output do not match the template, so leave them out.
where(replaced) := sprintf(" on line %d", [replaced.line]) if {
	not input.source.rendered
} else := ""
