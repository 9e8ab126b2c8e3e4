# What Agones adds to the Pod of a GameServer.
package fleetvet.lib.injected

import data.fleetvet.lib.game_servers
import data.fleetvet.lib.pods

sidecar_name := "agones-gameserver-sidecar"

# The CPU that a stock install requests for the sidecar, in thousandths.
sidecar_cpu := 30

# To keep the token of its own service account from the game, Agones mounts an empty volume over it.
hides_token if {
	pods.by_agones
	object.get(pods.spec.value, "serviceAccountName", "") == ""
}

token_volume := "empty"

token_path := "/var/run/secrets/kubernetes.io/serviceaccount"

game_container := pods.spec.value.containers[0].name if {
	count(pods.spec.value.containers) == 1
} else := game_servers.server.value.spec.container
