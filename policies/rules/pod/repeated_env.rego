# METADATA
# title: A variable should be set once
# description: |
#   The last value wins. Patches find variables by name, so server-side apply refuses the list, and removing
#   one copy with client-side apply removes both. A value that builds on the earlier one with `$(NAME)` is
#   not reported.
# custom:
#   severity: warning
#   fix: Remove one of the two.
#   partial: true
package fleetvet.rules.pod.repeated_env

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(problem.path, fault, "the last one wins") if {
	some problem in views.problems.duplicate
	pods.is_repeated_variable(problem)
	variable := object.get(views.resource, paths.parent(problem.path), {})
	not contains(object.get(variable, "value", ""), sprintf("$(%s)", [problem.value]))
	fault := sprintf("variable %s is set twice", [text.show(problem.value)])
}
