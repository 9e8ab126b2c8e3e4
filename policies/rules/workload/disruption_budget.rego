# METADATA
# title: A PodDisruptionBudget takes only one bound
# description: |
#   It sets either `minAvailable` or `maxUnavailable`. A chart that merges your values into its defaults
#   often ends up with both.
# custom:
#   severity: error
#   fix: Remove one of the two.
package fleetvet.rules.workload.disruption_budget

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.views

findings contains fields.at_most_one(spec, ["minAvailable", "maxUnavailable"]) if {
	some spec in views.nodes.PodDisruptionBudgetSpec
}
