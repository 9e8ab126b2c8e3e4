# METADATA
# title: An ApplicationSet's actions should fit its template mode
# description: |
#   Without `goTemplate`, Argo CD replaces `{{name}}` for each parameter and leaves any other action as it is,
#   such as `{{.name}}` or a misspelt name. With it, `{{name}}` calls a function that does not exist. Actions
#   that are left in a chart's values, in patches or in annotations may be meant for another tool, and pass.
#   With `goTemplate`, a misspelt `{{.name}}` prints `<no value>`.
# related_resources:
#   - https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/GoTemplate/
# custom:
#   severity: warning
#   fix: "Write {{.name}} with goTemplate: true, and {{name}} without it."
package fleetvet.rules.argo.template_syntax

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.finding(note.path, fault, "no Application is generated") if {
	some note in input.source.gitops.unexpanded
	note.go_template
	not has_dot(note.action)
	fault := sprintf("%s lacks the dot that goTemplate needs", [text.show(note.action)])
}

findings contains object.union(finding, {"fix": "Correct the name, or give every element that parameter."}) if {
	some note in input.source.gitops.unexpanded
	note.go_template
	has_dot(note.action)
	fault := sprintf("%s names no parameter of the generator", [text.show(note.action)])
	finding := outcome.finding(note.path, fault, `the Application gets the text "<no value>"`)
}

findings contains outcome.finding(note.path, fault(note.action), "the Application gets it as it is written") if {
	some note in input.source.gitops.unexpanded
	not note.go_template
	not is_passed_on(note.path)
}

fault(action) := sprintf("%s is a Go template, but goTemplate is not set", [text.show(action)]) if {
	regex.match(`^\{\{-?\s*\.|\|`, action)
} else := sprintf("%s names no parameter of the generator", [text.show(action)])

has_dot(action) if regex.match(`^\{\{[-\s]*\.`, action)

is_passed_on(path) if {
	some step in path
	step in {"values", "valuesObject", "parameters", "patches", "plugin", "annotations", "commonAnnotations", "info"}
}
