# METADATA
# title: Flux must be able to build what it is given
# description: |
#   Flux stops at a variable that it cannot read, such as `${a.b}`, at an object that is no longer YAML once its
#   variables are replaced, at a missing file or key of values, at a path that its artifact leaves out, and at a SOPS
#   Secret without `decryption`. It then applies nothing of that Kustomization or release.
#   Write `$${` for a `${` that is not meant for Flux.
# custom:
#   severity: error
#   fix: Correct this field, or what it names.
package fleetvet.rules.flux.build

import data.fleetvet.lib.outcome

findings contains outcome.finding(path, input.source.failure.reason, "Flux applies nothing of it") if {
	input.source.failure.of == "flux build"
	path := input.source.failure.path
}
