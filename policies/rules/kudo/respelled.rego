# METADATA
# title: A KUDO value should keep its spelling
# description: |
#   Templates get the same number or boolean in another spelling: `1.0` of type `number` as `1`, `True` as
#   `true`, or a large number from an array or map default as a bare `2e+06`. Kubernetes reads that back
#   correctly; another program may not.
# custom:
#   severity: warning
#   fix: Put the value in quotes, or print a nested number through int64.
package fleetvet.rules.kudo.respelled

import data.fleetvet.lib.kudo.param_values
import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome
import data.fleetvet.lib.templating.alterations

findings contains object.union(outcome.finding(item.path, fault, consequence), param_values.quote_fix(item)) if {
	some item in param_values.items
	param_values.is_changed(item)
	param_values.keeps_meaning(item)
	not param_values.is_unlisted(item)
	fault := sprintf("%s is read as a %s", [param_values.subject(item), type_name(item.content)])
	consequence := sprintf("templates get %q", [params.spellings[item.path].printed])
}

findings contains alterations.finding(alteration, landings, "Kubernetes reads it back as the same number") if {
	input.source.role == "kudo-params"
	some alteration in input.source.alterations
	alterations.harmful(alteration) == []
	landings := [landing |
		some landing in alteration.landings
		alterations.has_exponent(landing)
		not alterations.is_refused_as_number(landing)
	]

	every landing in landings {
		landing.place != "embedded"
	}
}
