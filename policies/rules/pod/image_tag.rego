# METADATA
# title: An image's tag should be one that a registry could have
# description: |
#   A tag has at most 128 letters, digits, "_", "." and "-", so a version such as 1.4+eu is none. The API server
#   takes any text, and the Pod then waits with InvalidImageName. A text that looks like a variable is left out.
# custom:
#   severity: warning
#   fix: Correct the tag. Registries commonly have "_" where a version has "+".
#   partial: true
package fleetvet.rules.pod.image_tag

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(container, ["image"]), fault, "admitted, but it is never pulled") if {
	some container in views.nodes.Container
	not regex.match(`^[\w./-]+(:\w[\w.-]{0,127})?$|[$<{(%@]`, container.value.image)
	[[_, tag]] := regex.find_all_string_submatch_n(`:([^/:]+)$`, container.value.image, 1)
	not regex.match(`^\w[\w.-]{0,127}$`, tag)
	fault := sprintf("%s is not a tag of an image", [text.show(tag)])
}
