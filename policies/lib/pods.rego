# Where an object holds Pods, and who validates them.
package fleetvet.lib.pods

import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# A custom resource is stored without Kubernetes' validation of the Pod inside it.
validated_later if views.kind in {"Fleet", "GameServerSet", "GameServer"}

in_pod_spec(path) if {
	some pod in views.nodes.PodSpec
	paths.is_under(path, pod.path)
}
