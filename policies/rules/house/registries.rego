# METADATA
# title: Images must come from an allowed registry
# description: |
#   Off until `house.allowedRegistries` lists some. An entry is a host, perhaps with a path, and matches
#   whole path segments: `registry.example/games` allows `registry.example/games/arena`, but not
#   `registry.example/games-test/arena`. An image with no host is from `docker.io`. Init containers and
#   the ephemeral ones of `kubectl debug` count too.
# custom:
#   severity: error
#   basis: settings
#   fix: Use an image from one of the allowed registries.
#   partial: true
package fleetvet.rules.house.registries

import data.fleetvet.lib.house
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains foreign_image(container, input.settings.house.allowedRegistries) if {
	input.settings.house.allowedRegistries
	some container in views.nodes.Container
}

findings contains foreign_image(container, input.settings.house.allowedRegistries) if {
	input.settings.house.allowedRegistries
	some container in views.nodes.EphemeralContainer
}

foreign_image(container, allowed) := house.finding(paths.below(container, ["image"]), fault) if {
	image := container.value.image
	image != ""
	not is_allowed(full_name(image), allowed)
	fault := sprintf("image %s is not from %s", [text.show(image), text.either(allowed)])
}

is_allowed(name, allowed) if {
	some registry in allowed
	startswith(concat("", [name, "/"]), concat("", [trim_right(registry, "/"), "/"]))
}

# The repository as a container runtime resolves it, without tag and digest.
full_name(image) := with_host(regex.replace(image, `(:[^/@]*)?(@.*)?$`, ""))

with_host(name) := name if {
	regex.match(`^(localhost|[^/]*[.:A-Z][^/]*)/`, name)
} else := concat("/", ["docker.io", name]) if {
	contains(name, "/")
} else := concat("/", ["docker.io/library", name])
