# METADATA
# title: A KUDO value must reach the templates as it is written
# description: |
#   KUDO reads every unquoted number as a float64 and hands templates its `%v` text: `432000000` becomes
#   `4.32e+08`, `1.10` becomes `1.1`, `0755` becomes `493`, and `yes` becomes `true`. The same happens to
#   names, enum entries, the versions in `operator.yaml` and the parameter file of a child operator. A number
#   inside an array or map default counts where a template prints it that way.
# custom:
#   severity: error
#   fix: Put the value in quotes.
package fleetvet.rules.kudo.altered

import data.fleetvet.lib.kudo.param_values
import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.templating.alterations

findings contains object.union(outcome.finding(item.path, fault, effect(item)), param_values.quote_fix(item)) if {
	some item in param_values.items
	param_values.is_changed(item)
	not param_values.keeps_meaning(item)
	not param_values.is_unlisted(item)
	fault := sprintf("%s is read as a %s", [param_values.subject(item), type_name(item.content)])
}

findings contains alterations.finding(alteration, landings, harm(alteration, landings[0])) if {
	input.source.role == "kudo-params"
	some alteration in input.source.alterations
	landings := [landing | some landing in alteration.landings; harm(alteration, landing)]
}

findings contains object.union(outcome.finding(field.path, fault, consequence), {"quote": true}) if {
	some [name, field] in text_fields
	kept := params.spellings[field.path].keeps
	kept != params.spellings[field.path].text
	fault := sprintf("%s %s is read as a %s", [name, params.spellings[field.path].text, type_name(field.content)])
	consequence := sprintf("it becomes %q", [kept])
}

findings contains outcome.finding(note.path, fault, sprintf("the child operator gets %q", [note.printed])) if {
	input.source.role == "kudo-parameter-file"
	some note in input.source.spellings
	count(note.path) == 1
	lower(note.text) != note.printed
	fault := sprintf("%s is rendered as an unquoted %s", [paths.name(note.path), note.text])
}

text_fields contains [name, field] if {
	some name, field in params.operator
	name in {"appVersion", "operatorVersion"}
}

text_fields contains ["name", parameter.name] if some parameter in params.parameters

effect(item) := sprintf("it is stored as %q, so an Instance that passes %s is denied", [printed, written]) if {
	item.noun == "enum entry"
	printed := params.spellings[item.path].printed
	written := param_values.written(item)
} else := sprintf("templates get %q, of which int makes 0", [params.spellings[item.path].printed]) if {
	contains(params.spellings[item.path].printed, "e+")
} else := sprintf("templates get %q", [params.spellings[item.path].printed])

harm(alteration, landing) := reason if {
	reason := alterations.harm(alteration, landing)
} else := "inside a string, so it is stored that way" if {
	landing.place == "embedded"
	alterations.has_exponent(landing)
}
