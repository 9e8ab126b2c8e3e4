# METADATA
# title: A Pod template should not set what Agones overwrites
# description: |
#   Agones sets `AGONES_SDK_GRPC_PORT` and `AGONES_SDK_HTTP_PORT` in every container from `sdkServer`. It
#   reads only `serviceAccountName`, so the old `serviceAccount` is lost.
# custom:
#   severity: warning
#   fix: Set the port under sdkServer, or the account in serviceAccountName.
package fleetvet.rules.pod.agones_overwrites

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.finding(path, fault, sprintf("replaced with %s", [port])) if {
	makes_pod
	some name in views.nodes.SdkVariable
	gets_variables(name.path[count(name.path) - 5])
	port := text.show(sdk_port(name.value))
	path := paths.parent(name.path)
	object.get(views.resource, array.concat(path, ["value"]), "") != port
	fault := sprintf("%s is set by Agones, from sdkServer", [name.value])
}

findings contains outcome.finding(paths.below(pods.spec, ["serviceAccount"]), fault, "replaced with agones-sdk") if {
	account := pods.spec.value.serviceAccount
	not account in {"", "agones-sdk"}
	makes_pod
	injected.hides_token
	fault := sprintf("serviceAccount %s is the old field, which Agones does not read", [text.show(account)])
}

gets_variables("containers") := true

gets_variables("initContainers") if versions.sdk_variables_reach_init_containers

makes_pod if {
	pods.by_agones
	not game_servers.dev_address
}

sdk_port("AGONES_SDK_GRPC_PORT") := port_or("grpcPort", 9357)

sdk_port("AGONES_SDK_HTTP_PORT") := port_or("httpPort", 9358)

port_or(field, usual) := port if {
	port := game_servers.server.value.spec.sdkServer[field]
	port != 0
} else := usual
