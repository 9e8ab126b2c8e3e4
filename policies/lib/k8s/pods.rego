# Where an object holds Pods, and who validates them.
package fleetvet.lib.k8s.pods

import data.fleetvet.lib.k8s.releases
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

# A custom resource is stored without Kubernetes' validation of the Pod inside it.
validated_later if by_agones

validated_later if views.kind in {"CustomWorkload", "ScaledJob"}

by_agones if views.kind in {"Fleet", "GameServerSet", "GameServer"}

# The Pod came from a cluster, so admission and controllers have added to it.
is_running if {
	views.kind == "Pod"
	was_decoded
}

# An API server has decoded the object and kept its fields. At admission a new object has a uid but no resourceVersion.
was_decoded if views.live

was_decoded if views.resource.metadata.uid != ""

in_pod_spec(path) if {
	some pod in views.nodes.PodSpec
	paths.is_under(path, pod.path)
}

# A Rollout that refers to another workload's Pod template ignores its own.
is_unused(path) if {
	views.resource.spec.workloadRef
	paths.is_under(path, ["spec", "template", "spec"])
}

# {path, value} of each part that has a Pod's metadata and spec.
templates contains template if some template in views.nodes.Pod

templates contains template if some template in views.nodes.PodTemplateSpec

templates contains template if some template in views.nodes.CustomPodTemplate

# No kind in the table holds more than one Pod.
spec := views.nodes.PodSpec[0]

is_init(container) if container.path[count(container.path) - 2] == "initContainers"

# An init container that keeps running beside the others.
is_sidecar(container) if {
	is_init(container)
	container.value.restartPolicy == "Always"
}

# Takes an entry of problems.duplicate. A repeated environment variable is legal, unlike other duplicates.
is_repeated_variable(problem) if problem.path[count(problem.path) - 3] == "env"

# Returns the names that are set as fields of the node, in order.
given(node, names) := [name | some name in names; name in object.keys(node.value)]

# Says why the field is refused as unknown. Other projects' CRDs may have any Pod field.
why_refused(problem) := releases.why_absent(problem, versions.agones_pod_fields) if {
	by_agones
} else := releases.why_absent(problem, versions.kubernetes) if not validated_later

# The node has an unknown or malformed field, which is the likely cause of any other fault in it.
has_malformed_field(node) if node.path in malformed

malformed contains paths.parent(problem.path) if {
	some kind in ["unknown", "type", "enum", "format", "pattern"]
	some problem in views.problems[kind]
	not problem.zero
}

malformed contains paths.parent(problem.path) if {
	not was_decoded
	some problem in views.problems.recent
	why_refused(problem)
}
