# METADATA
# title: A Fleet's replicas should not exceed its autoscaler's maximum
# description: |
#   The autoscaler overwrites `replicas`, and each apply of the Fleet sets it back. Above `maxReplicas`,
#   that starts servers only to stop them at the next sync.
# custom:
#   severity: warning
#   fix: Remove replicas from the Fleet, or raise maxReplicas.
package fleetvet.rules.across.fleet_replicas

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in summaries.sought_by_autoscaler

facts contains summaries.autoscaler

facts contains summaries.fleet

findings contains outcome.across(fleet, ["spec", "replicas"], fault, "scaled down again after each apply") if {
	some autoscaler in neighbours.autoscalers
	some maximum in autoscaler.detail.max_replicas
	maximum >= 1
	fleet := neighbours.scaled_by[autoscaler.object]
	replicas := neighbours.servers_of(fleet).replicas
	replicas > maximum
	fault := sprintf("replicas %s is above maxReplicas %s of the autoscaler %s", [
		text.show(replicas),
		text.show(maximum),
		text.show(autoscaler.name),
	])
}
