# METADATA
# title: KUDO must accept each template
# description: |
#   `kudo package verify` refuses a Namespace outside the `namespaceManifest`, output without a kind, and a
#   field such as `.Foo` that is no built-in, even inside `range`. A plan fails on a `.Pipes` key that none of
#   its own tasks pipes.
# custom:
#   severity: error
#   fix: Correct the template.
package fleetvet.rules.kudo.templates

import data.fleetvet.lib.outcome

findings contains outcome.finding(failure.path, failure.reason, "KUDO refuses it") if {
	failure := input.source.failure
	failure.of == "template"
}
