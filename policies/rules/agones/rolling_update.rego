# METADATA
# title: A rolling update must move at least one GameServer, and not all
# description: |
#   `maxSurge` and `maxUnavailable` are each an integer of at least 1, or from 1% to 99%. Unlike a
#   Deployment, a Fleet takes neither 0 nor 100%.
# related_resources:
#   - https://agones.dev/site/docs/guides/fleet-updates/
# custom:
#   severity: error
#   fix: Use at least 1, or from 1% to 99%.
package fleetvet.rules.agones.rolling_update

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(update, [field]), fault) if {
	not views.resource.spec.strategy.type == "Recreate"
	some update in views.nodes.FleetRollingUpdate
	some field, size in update.value
	not is_legal(size)
	fault := sprintf("%s %s must be at least 1, or a whole percentage from 1%% to 99%%", [field, text.show(size)])
}

is_legal(size) if {
	is_number(size)
	size >= 1
}

# Agones takes any string as a percentage, with or without the sign.
is_legal(size) if {
	is_string(size)
	regex.match(`^\+?0*[1-9][0-9]?$`, replace(size, "%", ""))
}
