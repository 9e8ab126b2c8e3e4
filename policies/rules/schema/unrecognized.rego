# METADATA
# title: A field or a value of Flux or Argo CD should be a known one
# description: |
#   fleetvet [knows their kinds](../cluster.md#fluxs-and-argo-cds-kinds), but your cluster may run a later release.
#   So an unknown field, or a value outside an enum, is an error only if it is misspelt or misplaced. With the CRD,
#   this rule is silent.
# custom:
#   severity: warning
#   fix: Correct or remove it. If your release has it, give that release's CRDs with --cluster.
#   partial: true
package fleetvet.rules.schema.unrecognized

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(finding(problem, fault), {"key": true}) if {
	some problem in views.problems.unknown
	name := paths.last(problem.path)

	# Directives of a strategic merge patch.
	not startswith(name, "$")

	fault := sprintf("unknown field %s", [text.show(name)])
}

findings contains finding(problem, fault) if {
	some problem in views.problems.enum
	allowed := text.either(problem.allowed)
	fault := sprintf("%s %s is not %s", [paths.name(problem.path), text.show(problem.value), allowed])
}

# The errors of schema/unknown-fields and schema/values cover these findings.
finding(problem, fault) := outcome.finding(problem.path, fault, consequence) if {
	kinds.is_gitops
	problem.path[0] == "spec"
}

consequence := "refused or dropped, unless a later release has it"
