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

import data.fleetvet.lib.alterations
import data.fleetvet.lib.kudo
import data.fleetvet.lib.kudo_values
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths

findings contains object.union(outcome.finding(item.path, fault, effect(item)), kudo_values.cure(item)) if {
	some item in kudo_values.items
	kudo_values.is_changed(item)
	not kudo_values.keeps_meaning(item)
	not kudo_values.is_unlisted(item)
	fault := sprintf("%s is read as a %s", [kudo_values.subject(item), type_name(item.content)])
}

findings contains object.union(finding, {"quote": alteration.quotable}) if {
	input.source.role == "kudo-params"
	some alteration in input.source.alterations
	landings := [landing | some landing in alteration.landings; harm(alteration, landing)]
	finding := alterations.finding(alteration, landings, harm(alteration, landings[0]))
}

findings contains object.union(outcome.finding(field.path, fault, consequence), {"quote": true}) if {
	some [name, field] in text_fields
	kept := kudo.spellings[field.path].keeps
	kept != kudo.spellings[field.path].text
	fault := sprintf("%s %s is read as a %s", [name, kudo.spellings[field.path].text, type_name(field.content)])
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
	some name, field in kudo.operator
	name in {"appVersion", "operatorVersion"}
}

text_fields contains ["name", parameter.name] if some parameter in kudo.parameters

effect(item) := sprintf("it is stored as %q, so an Instance that passes %s is denied", [printed, written]) if {
	item.noun == "enum entry"
	printed := kudo.spellings[item.path].printed
	written := kudo_values.written(item)
} else := sprintf("templates get %q, of which int makes 0", [kudo.spellings[item.path].printed]) if {
	contains(kudo.spellings[item.path].printed, "e+")
} else := sprintf("templates get %q", [kudo.spellings[item.path].printed])

harm(alteration, landing) := reason if {
	reason := alterations.harm(alteration, landing)
} else := "inside a string, so it is stored that way" if {
	landing.place == "embedded"
	alterations.has_exponent(landing)
}
