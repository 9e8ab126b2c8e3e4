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

import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(container, ["env", i, "name"]), fault, "the last one wins") if {
	some container in views.nodes.Container
	env := container.value.env
	count({variable.name | some variable in env}) < count(env)

	some i in lists.repeats({at: variable.name | some at, variable in env})
	not contains(object.get(env[i], "value", ""), sprintf("$(%s)", [env[i].name]))
	fault := sprintf("variable %s is set twice", [text.show(env[i].name)])
}
