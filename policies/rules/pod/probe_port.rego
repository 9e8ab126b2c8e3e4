# METADATA
# title: A probe should name a port of its own container
# description: |
#   The kubelet looks the name up among the ports of the probed container alone. If it is not there, a readiness or
#   startup probe never succeeds, a liveness probe is never run, and a hook fails.
# custom:
#   severity: warning
#   fix: Name one of the container's ports, or give the number.
package fleetvet.rules.pod.probe_port

import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(action, ["port"]), fault, consequence) if {
	derived.template
	not views.problems.type
	some type in ["HTTPGetAction", "TCPSocketAction"]
	some action in views.nodes[type]
	is_string(action.value.port)
	field := paths.last(paths.parent(action.path))
	container := object.get(views.resource, array.slice(action.path, 0, count(action.path) - depth(field)), {})
	names := {port.name | some port in container.ports}
	not action.value.port in names
	k8s.is_format("port-name", action.value.port)
	consequence := consequences[field]
	fault := sprintf("the container has no port named %s%s", [
		text.show(action.value.port),
		spelling.hint(action.value.port, names),
	])
}

consequences := {
	"livenessProbe": "admitted, but the probe is never run",
	"postStart": "admitted, but the hook fails",
	"preStop": "admitted, but the hook fails",
	"readinessProbe": "admitted, but the Pod is never ready",
	"startupProbe": "admitted, but the Pod is never ready",
}

# A hook lies one level deeper in its container, under lifecycle.
depth(field) := 2 if {
	endswith(field, "Probe")
} else := 3
