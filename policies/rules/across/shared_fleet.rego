# METADATA
# title: A Fleet should have one autoscaler
# description: |
#   Nothing stops two autoscalers from scaling one Fleet, and each undoes the other. Those in different
#   folders count as different environments, unless one lies beside the Fleet.
# custom:
#   severity: warning
#   fix: Keep one, with a Chain policy if it needs several rules.
package fleetvet.rules.across.shared_fleet

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains sought if some sought in summaries.sought_by_autoscaler

facts contains summaries.autoscaler

facts contains summaries.fleet

findings contains outcome.across(autoscaler, ["spec", "fleetName"], fault, "admitted, but each undoes the other") if {
	some autoscaler in neighbours.autoscalers
	not is_alone(autoscaler)
	first := neighbours.entry(first_autoscaler(autoscaler))
	first.name != autoscaler.name
	fault := sprintf("the autoscaler %s also scales Fleet %s", [text.show(first.name), text.show(autoscaler.detail.fleet)])
}

is_alone(autoscaler) if count(names[autoscaler.detail.fleet]) == 1

# The first autoscaler in the Fleet's directory, or else the first in this autoscaler's directory.
first_autoscaler(autoscaler) := firsts[group(autoscaler, fleet.file)] if {
	fleet := neighbours.scaled_by[autoscaler.object]
	firsts[group(autoscaler, fleet.file)] >= 0
} else := firsts[group(autoscaler, autoscaler.file)]

group(autoscaler, file) := [autoscaler.namespace, autoscaler.detail.fleet, target(autoscaler), directory] if {
	directory := neighbours.directory(file)
}

default target(_) := null

target(autoscaler) := neighbours.scaled_by[autoscaler.object].object

names := {fleet: found |
	some fleet in {autoscaler.detail.fleet | some autoscaler in neighbours.autoscalers}
	found := {autoscaler.name | some autoscaler in neighbours.autoscalers; autoscaler.detail.fleet == fleet}
}

firsts := {key: min(members) |
	some key in {pair[0] | some pair in grouped}
	members := [pair[1] | some pair in grouped; pair[0] == key]
}

grouped := [[group(autoscaler, autoscaler.file), autoscaler.object] |
	some autoscaler in neighbours.autoscalers
	not is_alone(autoscaler)
]
