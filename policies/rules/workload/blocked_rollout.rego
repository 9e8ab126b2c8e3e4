# METADATA
# title: A rollout should not wait for a host port that the old Pod holds
# description: |
#   The new Pod cannot be scheduled while the old one has its host port, and the old one stays until the new one is
#   ready. That is certain for a DaemonSet with `maxSurge`, and for a Deployment that is bound to one node and whose
#   `maxUnavailable` comes to 0, as the default does for up to three replicas.
# custom:
#   severity: warning
#   fix: "Use maxSurge: 0 with maxUnavailable: 1, or for a Deployment the strategy Recreate."
package fleetvet.rules.workload.blocked_rollout

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains blocked(["spec", "updateStrategy", "rollingUpdate", "maxSurge"], "maxSurge") if {
	views.kind == "DaemonSet"
	surge := views.resource.spec.updateStrategy.rollingUpdate.maxSurge
	not surge in {0, "0%"}
	not views.resource.spec.updateStrategy.type == "OnDelete"
}

findings contains blocked(host_ports[0].path, "the rolling update") if {
	views.kind == "Deployment"
	is_bound
	not views.resource.spec.strategy.type == "Recreate"
	replicas := object.get(views.resource.spec, "replicas", 1)
	replicas > 0
	update := object.get(views.resource.spec, ["strategy", "rollingUpdate"], {})

	# Without a surge, Kubernetes stops one old Pod first.
	not object.get(update, "maxSurge", "25%") in {0, "0%"}
	is_none(object.get(update, "maxUnavailable", "25%"), replicas)
}

is_bound if pods.spec.value.nodeName != ""

is_bound if pods.spec.value.nodeSelector["kubernetes.io/hostname"]

is_none(0, _)

# A percentage is rounded down.
is_none(bound, replicas) if {
	is_string(bound)
	regex.match(`^(0|[1-9][0-9]?)%$`, bound)
	to_number(trim_suffix(bound, "%")) * replicas < 100
}

host_ports := [{"path": paths.below(port, [field]), "value": port.value[field]} |
	some port in views.nodes.ContainerPort
	"containers" in port.path
	port.value[field] > 0
]

default field := "hostPort"

field := "containerPort" if pods.spec.value.hostNetwork == true

blocked(path, cause) := outcome.finding(path, fault, "admitted, but no update ever finishes") if {
	fault := sprintf("%s starts the new Pod while the old one holds the host port %s on its node", [
		cause,
		text.show(host_ports[0].value),
	])
}
