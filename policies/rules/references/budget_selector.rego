# METADATA
# title: A PodDisruptionBudget should select the Pods that it almost selects
# description: |
#   A budget that selects no Pod protects none, and nothing says so. The rule reports one that misses the Pods of its
#   own directory or build by their namespace or by one label, or whose build has just one workload, which it misses.
# custom:
#   severity: warning
#   fix: Give it the workload's own selector.
package fleetvet.rules.references.budget_selector

import data.fleetvet.lib.across.near_selection
import data.fleetvet.lib.across.opaque
import data.fleetvet.lib.across.selection

seeks contains target if {
	selection.budget
	some target in near_selection.seeks
}

seeks contains opaque.offer

facts contains selection.budget

facts contains fact if some fact in near_selection.facts

findings contains near_selection.finding(budget, "admitted, but the budget protects no Pod") if {
	some budget in selection.selectors
	budget.kind == "PodDisruptionBudget"
}
