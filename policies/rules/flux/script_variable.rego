# METADATA
# title: Flux must not replace a script's own variable
# description: |
#   Flux does not know that a string is a script. It replaces `${name}` there too, so a variable that the
#   script sets itself is always empty where it is read.
# related_resources:
#   - https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution
# custom:
#   severity: error
#   fix: "Write $${name} or $name, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled."
#   partial: true
package fleetvet.rules.flux.script_variable

import data.fleetvet.lib.gitops.variables

findings contains variables.finding(note, fault, "Flux leaves it empty, or in strict mode stops the build") if {
	some note in input.source.gitops.substitutions
	names := [name |
		some list in ["unset", "unseen"]
		some name in note[list]
		variables.is_assigned(name, note.written)
	]

	count(names) > 0
	fault := sprintf("the script sets %s itself, but Flux takes it for its own variable", [variables.listed(names)])
}
