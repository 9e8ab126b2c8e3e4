# METADATA
# title: A chart's value must reach the output as it is written
# description: |
#   Helm reads every unquoted number as a float64, so a template prints `432000000` as `4.32e+08`, `1.10` as
#   `1.1` and `0755` as `493`; `yes` becomes `true`. fleetvet renders the chart again with the value kept as
#   written, and reports it where the changed spelling ends up inside a string, loses digits, turns into 0 or
#   breaks a `printf`. An unquoted `appVersion` changes in a similar way.
# custom:
#   severity: error
#   fix: Put the value in quotes, or print a whole number through int64.
package fleetvet.rules.helm.altered

import data.fleetvet.lib.outcome
import data.fleetvet.lib.templating.alterations

findings contains alterations.finding(alteration, landings, harm) if {
	input.source.role == "helm-values"
	some alteration in input.source.alterations
	landings := alterations.harmful(alteration)
	harm := alterations.harm(alteration, landings[0])
}

findings contains object.union(outcome.finding(note.path, fault, sprintf("it becomes %q", [note.keeps])), quotes) if {
	input.source.role == "helm-chart"
	some note in input.source.spellings
	note.path in {["appVersion"], ["version"]}
	note.keeps != note.text
	fault := sprintf("%s %s is not read as text", [note.path[0], note.text])
}

quotes := {"quote": true, "fix": "Put the value in quotes."}
