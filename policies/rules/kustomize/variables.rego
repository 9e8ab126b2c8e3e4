# METADATA
# title: A name or a label should not keep a variable
# description: |
#   kustomize leaves `${NAME}` as it is, and no Flux Kustomization in the input fills it in for this build.
#   Switch this rule off if your pipeline runs envsubst on kustomize's output.
# custom:
#   severity: warning
#   fix: Write the value, or set it in an overlay.
#   partial: true
package fleetvet.rules.kustomize.variables

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(path, fault, consequence), {"covers": [path]}) if {
	some path in input.source.build.variables
	fault := sprintf("%s still holds a variable after the build", [text.show(object.get(input.object, path, ""))])
}

consequence := "refused on apply, unless another tool fills it in"
