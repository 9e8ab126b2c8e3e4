# METADATA
# title: A Fleet that is autoscaled and self-healed should leave replicas out
# description: |
#   Flux sets back each field that it applies at every interval, and so do Argo CD's `selfHeal` and a HelmRelease's
#   drift detection. Each time that shuts down the Ready game servers which the autoscaler has added.
# custom:
#   severity: warning
#   fix: Remove replicas from the Fleet.
package fleetvet.rules.across.healed_replicas

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.update.delivery
import data.fleetvet.lib.views

seeks contains target if some target in summaries.sought_by_autoscaler

facts contains summaries.autoscaler

facts contains summaries.fleet

facts contains {"kind": "Healed", "name": views.resource.metadata.name} if {
	views.kind == "Fleet"
	input.source.applied.heals
	is_number(views.resource.spec.replicas)
	not delivery.is_left_alone
}

findings contains outcome.across(fleet, ["spec", "replicas"], fault, consequence) if {
	some _ in healed
	some autoscaler in neighbours.autoscalers
	fleet := neighbours.scaled_by[autoscaler.object]
	[input.objects[fleet.object].scope, fleet.name] in healed
	name := text.show(autoscaler.name)
	fault := sprintf("replicas is set, and self-healing takes it back from the autoscaler %s", [name])
	consequence := "the two undo each other's changes"
}

healed := {[item.scope, item.facts.name] | some item in input.objects; item.facts.kind == "Healed"}
