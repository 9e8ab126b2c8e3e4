# METADATA
# title: A port's numbers must suit its policy
# description: |
#   Dynamic, the default, and Static need a `containerPort`. Agones picks the `hostPort` for Dynamic,
#   and both numbers for Passthrough. Its webhook lets None through unchecked, but the Pod still needs a
#   `containerPort` and has no protocol TCPUDP.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserver/
# custom:
#   severity: error
#   fix: Change the numbers or the portPolicy.
package fleetvet.rules.agones.ports

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains without_container_port(port, game_servers.policy_of(port)) if {
	some port in views.nodes.GameServerPort
	not port.value.containerPort
}

findings contains without_container_port(port, game_servers.policy_of(port)) if {
	# In a template the schema refuses the 0 itself.
	views.kind == "GameServer"
	some problem in views.problems.range
	problem.zero == true
	paths.last(problem.path) == "containerPort"
	port := views.nodes.GameServerPort[problem.path[2]]
	port.path == paths.parent(problem.path)
}

findings contains picked_by_agones(port, "containerPort") if {
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Passthrough"
}

findings contains picked_by_agones(port, "hostPort") if {
	some port in views.nodes.GameServerPort
	port.value.hostPort
	game_servers.policy_of(port) in {"Dynamic", "Passthrough"}
}

findings contains pod_refused(port, "protocol", "TCPUDP is not split in two under portPolicy None") if {
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "None"
	port.value.protocol == "TCPUDP"
}

without_container_port(port, policy) := outcome.refused(paths.below(port, ["containerPort"]), fault) if {
	policy in {"Dynamic", "Static"}
	not game_servers.skips_pod_checks
	fault := sprintf("a %s port needs a containerPort", [policy])
} else := pod_refused(port, "containerPort", "a port with portPolicy None needs a containerPort") if {
	policy == "None"
}

picked_by_agones(port, field) := outcome.refused(paths.below(port, [field]), fault) if {
	port.value[field] > 0
	not game_servers.is_running
	not game_servers.skips_pod_checks
	fault := sprintf("%s %s cannot be set on a %s port, where Agones picks it", [
		field,
		text.show(port.value[field]),
		game_servers.policy_of(port),
	])
}

pod_refused(port, field, fault) := outcome.finding(paths.below(port, [field]), fault, consequence) if {
	not game_servers.dev_address
	consequence := outcome.admitted_then("its Pod is refused")
}
