# METADATA
# title: A counter or list needs a body
# description: |
#   A key with nothing after it is null, and the API server drops it instead of filling in the defaults.
# related_resources:
#   - https://agones.dev/site/docs/guides/counters-and-lists/
# custom:
#   severity: warning
#   fix: Give it a capacity, or write {} for the defaults.
package fleetvet.rules.agones.empty_entries

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(problem.path, fault, "dropped on apply"), details) if {
	some problem in views.problems["null"]
	problem["in"] == "GameServerSpec"
	noun := {"counters": "counter", "lists": "list"}[paths.last(paths.parent(problem.path))]
	fault := sprintf("%s %s has no value", [noun, text.show(paths.last(problem.path))])
	details := {"key": true}
}
