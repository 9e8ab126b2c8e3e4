# METADATA
# title: A priority should name a counter or list of the template
# description: |
#   Agones never checks `priorities[].key`. One that the GameServers lack leaves the order of scaling
#   down unchanged.
# related_resources:
#   - https://agones.dev/site/docs/guides/counters-and-lists/
# custom:
#   severity: warning
#   fix: Correct the key or the type, or declare it in the template.
package fleetvet.rules.agones.priority_keys

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(priority, ["key"]), fault, "the priority has no effect") if {
	not views.problems.type
	some type in ["FleetPriority", "GameServerSetPriority"]
	some priority in views.nodes[type]
	field := {"Counter": "counters", "List": "lists"}[priority.value.type]
	declared := object.get(game_servers.server.value.spec, field, {})
	key := object.get(priority.value, "key", "")
	not declared[key]
	hint := spelling.hint(key, object.keys(declared))
	fault := sprintf("key %s is not among the template's %s%s", [text.show(key), field, hint])
}
