# METADATA
# title: An autoscaler's Fleet should exist in its namespace
# description: |
#   Without it the autoscaler only emits a warning event. The rule is silent unless the files hold other
#   Fleets for that namespace, or a Fleet of that name for another.
# custom:
#   severity: warning
#   fix: Correct fleetName or the namespace.
package fleetvet.rules.across.autoscaler_fleet

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in references.of_autoscaler

facts contains summaries.autoscaler

facts contains summaries.fleet

findings contains outcome.across(autoscaler, ["spec", "fleetName"], fault, "admitted, but nothing is scaled") if {
	some autoscaler in neighbours.autoscalers
	not neighbours.scaled_by[autoscaler.object]
	name := autoscaler.detail.fleet
	fault := sprintf("Fleet %s %s", [text.show(name), neighbours.missing_fleet(autoscaler, name)])
}
