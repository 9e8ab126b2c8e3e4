# METADATA
# title: A custom kind should not be a misspelling of a known one
# description: |
#   No known CRD defines the kind, and one in the same API group differs from it by a letter, or only in case.
# custom:
#   severity: warning
#   basis: schema
#   fix: Correct the kind, or give its CRD with --cluster.
package fleetvet.rules.crd.kinds

import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains outcome.finding(fault.path, message, "refused on apply, unless the cluster has such a CRD") if {
	some fault in input.source.schema.kind
	kind := input.object.kind
	count(kind) <= 64
	meant := min({known | some known in fault.known; spelling.is_typo(lower(kind), lower(known))})
	message := sprintf("no known CRD defines the kind %s; did you mean %q?", [text.show(kind), meant])
}
