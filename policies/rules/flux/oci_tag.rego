# METADATA
# title: An OCIRepository's tag should not hold a digest
# description: |
#   The CRD takes any text, and Flux asks the registry for a tag of that whole name. Unlike a container's image, the
#   reference has a field of its own for the digest.
# custom:
#   severity: warning
#   fix: Move the digest to ref.digest.
#   partial: true
package fleetvet.rules.flux.oci_tag

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(ref, ["tag"]), "the tag holds a digest", "Flux finds no such tag") if {
	some ref in views.nodes.FluxOCIReference
	contains(ref.value.tag, "@")

	# Flux reads the tag only without these.
	not ref.value.digest
	not ref.value.semver
}
