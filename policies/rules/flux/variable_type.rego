# METADATA
# title: A Flux variable must not turn a string into another type
# description: |
#   Flux replaces variables in YAML that kustomize has printed without the quotes, so `"${BUILD}"` becomes a
#   number and `"${COUNTRY}"` with the value `NO` becomes false. The rule reports a field that takes only
#   strings, and a version that loses digits.
# related_resources:
#   - https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution
# custom:
#   severity: error
#   fix: Set a variable quote to '"', and write ${quote}${NAME}${quote}.
#   partial: true
package fleetvet.rules.flux.variable_type

import data.fleetvet.lib.gitops.variables
import data.fleetvet.lib.templating.alterations
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(variables.finding(note, fault, consequence(note)), {"covers": [note.path]}) if {
	some note in input.source.gitops.substitutions
	fault := sprintf("%s becomes %s, which is read as the %s %s", [
		text.show(note.written),
		note.text,
		type_name(note.retyped),
		json.marshal(note.retyped),
	])
}

consequence(note) := "refused on apply, since the field takes a string" if {
	some problem in views.problems.type
	problem.path == note.path
	problem.want == "string"
} else := "its digits are lost" if {
	is_number(note.retyped)
	alterations.is_version(note.path)
	json.marshal(note.retyped) != note.text
}
