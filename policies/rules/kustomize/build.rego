# METADATA
# title: A kustomization must build
# description: |
#   kustomize stops with an error: a file is missing, a patch does not fit its target, an object is given
#   twice, or kustomizations include each other. A build that passes the limits on time or memory is stopped.
# custom:
#   severity: error
#   fix: Correct this entry, or the file that it names.
package fleetvet.rules.kustomize.build

findings contains {"path": path, "msg": sprintf("kustomize cannot build this: %s", [input.source.failure.reason])} if {
	input.source.failure.of == "kustomization"
	path := input.source.failure.path
}
