# METADATA
# title: Agones must find the containers that a GameServer names
# description: |
#   With more than one container, `container` must say which runs the game; an init container cannot. A
#   port may belong to any container or, from Agones 1.57, to an init container with `restartPolicy: Always`.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserver/
# custom:
#   severity: error
#   fix: Name a container of the Pod template.
package fleetvet.rules.agones.game_container

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(spec, ["container"]), fault) if {
	some spec in views.nodes.UnnamedGameContainer
	containers := spec.value.template.spec.containers

	# With one container the field is overwritten.
	containers[1]
	not is_named(containers, spec.value)
	fault := unnamed(object.get(spec.value, "container", ""), {container.name | some container in containers})
}

findings contains outcome.refused(paths.below(port, ["container"]), fault) if {
	count(pod.containers) > 0
	is_checked
	some port in views.nodes.GameServerPort
	name := port.value.container
	name != ""
	not name in port_owners
	fault := sprintf("container %s %s", [text.show(name), why_no_owner(name)])
}

# A container without a name has a finding of its own, and may be the one meant.
is_checked if {
	not game_servers.skips_pod_checks
	every container in pod.containers {
		container.name != ""
	}
}

is_named(containers, spec) if {
	some container in containers
	container.name == spec.container
}

unnamed("", _) := "container is required when the Pod has several containers" if is_checked

unnamed(name, names) := sprintf("container %s is not one of the Pod's containers%s", [
	text.show(name),
	spelling.hint(name, names),
]) if {
	name != ""
	is_checked
}

pod := game_servers.server.value.spec.template.spec

port_owners contains container.name if some container in pod.containers

port_owners contains container.name if {
	versions.ports_reach_sidecars
	some container in pod.initContainers
	container.restartPolicy == "Always"
}

init_names contains container.name if some container in pod.initContainers

why_no_owner(name) := "is an init container without restartPolicy: Always" if {
	name in init_names
	versions.ports_reach_sidecars
} else := sprintf("is an init container, to which %s gives no port", [versions.agones_name]) if {
	name in init_names
} else := concat("", ["is not in the Pod", spelling.hint(name, port_owners)])
