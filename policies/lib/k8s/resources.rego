# The requests and limits that need more than a comparison of the two.
package fleetvet.lib.k8s.resources

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {path, value, name, milli, rounded} for each entry of a map that holds more than plain CPU, memory and storage.
unusual contains object.union(k8s.parse_quantity(value), entry) if {
	some amounts in views.nodes.UnusualResources
	some name, value in amounts.value
	entry := {"path": paths.below(amounts, [name]), "value": value, "name": name}
}

# The paths of the quantities that have no value. A built-in kind stores 0 for one, where a custom resource drops it.
zeroed contains problem.path if {
	not pods.validated_later
	some problem in views.problems["null"]
	problem.want == "quantity"
}

# Takes the path of one request or limit. A container's path includes its index, and the Pod's own does not.
is_pod_level(path) if {
	path[count(path) - 3] == "resources"
	is_string(path[count(path) - 4])
}

is_huge_pages(name) if startswith(name, "hugepages-")

# A device or another resource that a node advertises.
is_extended(name) if {
	contains(name, "/")
	not contains(name, "kubernetes.io/")
}

legal_names := "cpu, memory, ephemeral-storage, hugepages-SIZE or a name such as example.com/gpu"

# A resource that a container may ask for.
is_name(name) if name in {"cpu", "memory", "ephemeral-storage"}

is_name(name) if {
	regex.match(`^hugepages-|kubernetes\.io/`, name)
	k8s.is_format("qualified-name", name)
}

# A quota counts it under "requests.NAME".
is_name(name) if {
	is_extended(name)
	not startswith(name, "requests.")
	k8s.is_format("qualified-name", concat(".", ["requests", name]))
}

# It cannot be overcommitted.
is_exclusive(name) if is_extended(name)

is_exclusive(name) if is_huge_pages(name)

milli(quantity) := k8s.parse_quantity(quantity).milli
