# What Agones adds to the Pod of a GameServer.
package fleetvet.lib.agones.injected

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.pods

sidecar_name := "agones-gameserver-sidecar"

# The CPU that a default install requests for the sidecar, in millicores.
sidecar_cpu := 30

# Agones hides its service account token from the game container by mounting an empty volume over it.
hides_token if {
	pods.by_agones
	object.get(pods.spec.value, "serviceAccountName", "") == ""
}

token_volume := "empty"

token_path := "/var/run/secrets/kubernetes.io/serviceaccount"

game_container := pods.spec.value.containers[0].name if {
	count(pods.spec.value.containers) == 1
} else := game_servers.server.value.spec.container
