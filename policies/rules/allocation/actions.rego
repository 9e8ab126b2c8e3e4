# METADATA
# title: An action on a counter or list must be one that Agones can carry out
# description: |
#   `action` and `amount` come together. Agones does not check the action's word or a list's new
#   capacity up front: it hands out the GameServer, skips the change, and leaves only a warning event.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserverallocation/
# custom:
#   severity: error
#   fix: Use Increment or Decrement with an amount, and a list capacity up to 1000.
package fleetvet.rules.allocation.actions

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(action, [missing]), sprintf("%s needs an %s", [given, missing])) if {
	some action in views.nodes.CounterAction
	some given, missing in {"action": "amount", "amount": "action"}
	action.value[given]
	not action.value[missing]
}

findings contains outcome.finding(paths.below(action, ["action"]), fault, skipped) if {
	some action in views.nodes.CounterAction
	word := action.value.action
	not word in words
	fault := sprintf("action %s is not %s%s", [text.show(word), text.either(words), spelling.hint(word, words)])
}

findings contains outcome.finding(paths.below(action, ["capacity"]), fault, skipped) if {
	some action in views.nodes.ListAction
	action.value.capacity > 1000
	fault := sprintf("capacity %s is above a list's limit of 1000", [text.show(action.value.capacity)])
}

words := ["Increment", "Decrement"]

skipped := "the GameServer is allocated, but this change is skipped"
