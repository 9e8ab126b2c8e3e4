# METADATA
# title: The sidecar's TCP ports should be left to it
# description: |
#   The Agones sidecar shares the Pod's network. It listens on TCP 8080 for health checks and on the two
#   SDK ports, 9357 and 9358 unless `sdkServer` says otherwise.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserver/
# custom:
#   severity: warning
#   fix: Use another port number.
package fleetvet.rules.agones.sidecar_ports

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains clash(paths.below(port, ["containerPort"]), number, use) if {
	some port in views.nodes.GameServerPort
	port.value.protocol in {"TCP", "TCPUDP"}
	number := port.value.containerPort
	may_be_taken(number)
	use := use_of(number, ["health", "grpcPort", "httpPort"])
}

findings contains clash(paths.below(sdk, [field]), number, use) if {
	some sdk in views.nodes.SdkServer
	some field in ["grpcPort", "httpPort"]
	number := sdk.value[field]
	use := use_of(number, rivals(sdk.value, field))
}

# If both ports are set to the same number, only the second is reported.
rivals(sdk, field) := ["health", "grpcPort"] if {
	field == "httpPort"
} else := ["health"] if {
	sdk.httpPort > 0
} else := ["health", "httpPort"]

# A cheap test that rules out most ports.
may_be_taken(number) if number in {8080, 9357, 9358}

may_be_taken(number) if number in views.nodes.SdkServer[0].value

use_of(number, names) := [uses[name] | some name in names; taken[name] == number][0]

uses := {"health": "health checks", "grpcPort": "the gRPC SDK", "httpPort": "the HTTP SDK"}

taken := object.union({"health": 8080, "grpcPort": 9357, "httpPort": 9358}, {field: number |
	some field in ["grpcPort", "httpPort"]
	number := game_servers.server.value.spec.sdkServer[field]
	number > 0
})

clash(path, number, use) := outcome.finding(path, fault, "admitted, but only one of the two can listen") if {
	not game_servers.dev_address
	fault := sprintf("%s %s is the sidecar's port for %s", [paths.last(path), text.show(number), use])
}
