# METADATA
# title: An autoscaler's Fleet should exist in its namespace
# description: |
#   Without it the autoscaler only emits a warning event. The rule is silent unless the files hold other
#   Fleets for that namespace, or a Fleet of that name for another. kustomize's `namePrefix` and
#   `nameSuffix` rename the Fleet and leave `fleetName` as it is.
# custom:
#   severity: warning
#   fix: Correct fleetName or the namespace.
package fleetvet.rules.across.autoscaler_fleet

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.renaming
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in summaries.sought_by_autoscaler

facts contains summaries.autoscaler

facts contains summaries.fleet

findings contains object.union(finding, cause(autoscaler, name)) if {
	some autoscaler in neighbours.autoscalers
	not neighbours.scaled_by[autoscaler.object]
	name := autoscaler.detail.fleet
	fault := sprintf("Fleet %s %s", [text.show(name), why_missing(autoscaler, name)])
	finding := outcome.across(autoscaler, ["spec", "fleetName"], fault, "admitted, but nothing is scaled")
}

why_missing(autoscaler, name) := sprintf("is renamed to %s, and fleetName is not", [text.show(fleet.name)]) if {
	fleet := renamed_fleet(autoscaler, name)
} else := neighbours.missing_fleet(autoscaler, name)

renamed_fleet(autoscaler, name) := renaming.renamed(autoscaler, name, neighbours.fleets) if {
	not neighbours.has_fleet(autoscaler, name)
}

cause(autoscaler, name) := {"via": [renaming.via(renamed_fleet(autoscaler, name))], "fix": renaming.fix} if {
	renamed_fleet(autoscaler, name)
} else := {"via": [{"object": autoscaler.object, "path": ["metadata", "namespace"], "note": note}]} if {
	input.objects[autoscaler.object].scope != ""
	neighbours.fleets_named[name]
	note := "where the autoscaler gets its namespace"
} else := {}
