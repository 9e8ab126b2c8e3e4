# METADATA
# title: A chart that is found should render with its defaults
# description: |
#   A chart met in a folder is rendered with its defaults. If other values might mend its failure, and it does
#   not ask for them with `required`, `fail` or a schema, this warns that its objects were not checked. So does a
#   chart whose values took too long to trace, and any chart that fails only because `lookup` finds nothing offline.
# custom:
#   severity: warning
#   fix: Name the chart as a path, with the --values or --set that it needs.
package fleetvet.rules.helm.unchecked

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.finding(input.source.failure.path, fault, "its objects are not checked") if {
	input.source.failure.of == "defaults"
	fault := sprintf("the chart does not render: %s", [input.source.failure.reason])
}

findings contains object.union(outcome.finding([], fault, "its objects are not checked"), {"fix": fix}) if {
	input.source.failure.of == "lookup"
	fault := sprintf("the chart needs a cluster for lookup: %s", [input.source.failure.reason])
	fix := "Let a value stand in for what lookup does not find."
}

findings contains object.union(outcome.finding([], fault, "a change to them would go unseen"), advice) if {
	fault := sprintf("there was no time to follow %s", [text.counted(input.source.untraced, "suspect value")])
}

advice := {"fix": "Raise --max-render-time."}
