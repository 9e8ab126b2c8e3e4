# Findings for faults whose consequence lib/outcome.rego cannot tell from the path.
# Undefined for a development server, which has no Pod, and for a field that the target drops.
package fleetvet.lib.k8s.refusal

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

# A fault that Kubernetes refuses both in a Pod and in the template of a built-in workload.
of_template(path, fault) := of_pod(path, fault) if {
	pods.validated_later
} else := of_pod(path, fault) if {
	outcome.is_left_to_stateful_pods(path)
} else := outcome.refused(path, fault) if not pods.validated_later

# A fault that may show only once the Pod itself is created.
of_pod(path, fault) := outcome.finding(path, fault, consequence) if {
	not game_servers.dev_address
	not features.is_lost(path)
}

consequence := "refused on apply" if {
	views.kind == "Pod"
} else := outcome.admitted_then("its Pod is refused") if {
	pods.validated_later
} else := sprintf("the %s can create no Pod", [views.kind])
