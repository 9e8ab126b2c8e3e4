# METADATA
# title: An image's reference should be one that a registry could have
# description: |
#   A repository is in lower case, a tag has at most 128 letters, digits, "_", "." and "-", and a sha256 digest has 64
#   hex digits. So a version such as 1.4+eu is no tag. The API server takes any text, and the Pod then waits with
#   InvalidImageName. A text that looks like a variable or a placeholder is left out.
# custom:
#   severity: warning
#   fix: Correct the reference. Registries commonly have "_" in a tag where a version has "+".
#   partial: true
package fleetvet.rules.pod.image_tag

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(container, ["image"]), fault, "admitted, but it is never pulled") if {
	some container in views.nodes.Container
	not regex.match(`^[a-z0-9]+([./-][a-z0-9]+)*(:\w[\w.-]{0,127})?(@sha256:[a-f0-9]{64})?$`, container.value.image)
	not regex.match(`[$<{(%]|^\s|\s$|^ko://|^[\w-]*$|@\w+@`, container.value.image)
	[[_, name, tag, digest]] := regex.find_all_string_submatch_n(`^([^@]*?)(:[^/:@]*)?(@.*)?$`, container.value.image, 1)
	fault := fault_of(name, tag, digest)
}

fault_of(name, tag, digest) := sprintf("%s is not a tag of an image", [text.show(trim_prefix(tag, ":"))]) if {
	not regex.match(`^(:\w[\w.-]{0,127})?$`, tag)
} else := sprintf("%s is not the name of an image", [text.show(name)]) if {
	not regex.match(concat("", ["^(", registry, "/)?", part, "(/", part, ")*$"]), name)

	# A word in capitals is a placeholder.
	not regex.match(`(^|/)[A-Z][A-Z0-9_-]+(/|$)`, name)
} else := sprintf("%s is not a digest", [text.show(trim_prefix(digest, "@"))]) if {
	not regex.match(`^(@sha256:[a-f0-9]{64}|@sha384:[a-f0-9]{96}|@sha512:[a-f0-9]{128})?$`, digest)
}

registry := `([a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[a-fA-F0-9:]+\])(:[0-9]+)?`

part := `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
