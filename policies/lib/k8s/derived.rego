# The Pod that an object's controller will send to the API server, before any default or admission.
# Each x in a name or a label stands for a character that is chosen at run time.
package fleetvet.lib.k8s.derived

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {path, value} of the Pod, where the path is that of its template. No kind in the table makes two different Pods.
default made := []

made := [pod]

pod := {"path": template.path, "value": {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}}

# {path, value} of the Pod's metadata and spec as they are written. Undefined if nothing makes a Pod of them.
template := {"path": path, "value": object.get(views.resource, path, views.resource)} if {
	views.kind in makers
	not game_servers.dev_address
	not pods.is_unused(pods.spec.path)
	path := paths.parent(pods.spec.path)
}

makers := {
	"CronJob", "CustomWorkload", "DaemonSet", "Deployment", "Fleet", "GameServer", "GameServerSet",
	"Job", "Pod", "ReplicaSet", "ReplicationController", "ScaledJob", "StatefulSet",
}

name := object.get(views.resource, ["metadata", "name"], "unnamed")

metadata := object.union_n([
	identity,
	object.filter(object.get(views.resource, "metadata", {}), {"namespace"}),
	{"labels": labels | count(labels) > 0},
	{"annotations": annotations | count(annotations) > 0},
])

identity := {"name": injected.name} if {
	pods.by_agones
} else := object.filter(object.get(views.resource, "metadata", {}), {"name", "generateName"}) if {
	views.kind == "Pod"
} else := {"name": first_replica} if {
	views.kind == "StatefulSet"
} else := {"generateName": concat("", [name, "-"])}

first_ordinal := format_int(object.get(views.resource, ["spec", "ordinals", "start"], 0), 10)

first_replica := concat("-", [name, first_ordinal])

labels := injected.labels if {
	pods.by_agones
} else := object.union(object.get(template.value, ["metadata", "labels"], {}), controller_labels)

annotations := injected.annotations if {
	pods.by_agones
} else := object.get(template.value, ["metadata", "annotations"], {})

default controller_labels := {}

controller_labels := {"pod-template-hash": "xxxxxxxxxx"} if views.kind == "Deployment"

controller_labels := {"controller-revision-hash": "xxxxxxxxxx", "pod-template-generation": "1"} if {
	views.kind == "DaemonSet"
}

controller_labels := {
	"apps.kubernetes.io/pod-index": first_ordinal,
	"controller-revision-hash": concat("-", [name, "xxxxxxxxxx"]),
	"statefulset.kubernetes.io/pod-name": first_replica,
} if {
	views.kind == "StatefulSet"
}

controller_labels := job_labels(name) if {
	views.kind == "Job"
	not views.resource.spec.manualSelector
}

controller_labels := job_labels(concat("-", [name, "xxxxxxxx"])) if views.kind == "CronJob"

job_labels(job) := {"batch.kubernetes.io/job-name": job, "job-name": job}

spec := object.union(rest_of_spec, {field: [container.value | some container in listed] |
	some field, listed in containers
	count(listed) > 0
})

rest_of_spec := injected.spec if {
	pods.by_agones
} else := object.union(pods.spec.value, of_stateful_set) if {
	views.kind == "StatefulSet"
} else := pods.spec.value

# A claim template replaces the volume of its name.
of_stateful_set := object.union_n([
	{"hostname": first_replica},
	{"subdomain": views.resource.spec.serviceName | views.resource.spec.serviceName != ""},
	{"volumes": array.concat(claims, kept) |
		count(claims) > 0
		kept := [volume | some volume in pods.spec.value.volumes; not is_claimed(volume)]
	},
])

claims := [{"name": claim, "persistentVolumeClaim": {"claimName": concat("-", [claim, first_replica])}} |
	some claim_template in views.resource.spec.volumeClaimTemplates
	claim := claim_template.metadata.name
]

is_claimed(volume) if volume.name in {claim.name | some claim in claims}

# The Pod's containers and initContainers, each as {path, value} with the path at which it is written.
# Agones' sidecar has the path of the Pod's spec, and "injected": true.
containers := {field: completed(field) | some field in ["containers", "initContainers"]}

completed(field) := injected.with_sidecar(field, written(field)) if {
	pods.by_agones
} else := written(field)

written(field) := [{"path": paths.below(pods.spec, [field, index]), "value": value} |
	some index, value in pods.spec.value[field]
]

# Converts a path in the Pod to that of the field which it comes from.
origin(path) := injected_port(path).path if {
	injected_port(path)
} else := container.path if {
	container := container_at(path)
	container.injected
} else := paths.below(container_at(path), array.slice(path, 3, count(path))) if {
	container_at(path)
} else := paths.below(pods.spec, array.concat(["volumes", index], array.slice(path, 3, count(path)))) if {
	array.slice(path, 0, 2) == ["spec", "volumes"]
	index := min({i | some i, volume in pods.spec.value.volumes; volume == spec.volumes[path[2]]})
} else := paths.below(template, path)

container_at(path) := containers[path[1]][path[2]] if path[0] == "spec"

# The entry of injected.ports at a path in the Pod. Those follow the container's own ports.
injected_port(path) := added[path[4] - (count(container.ports) - count(added))] if {
	pods.by_agones
	path[3] == "ports"
	container := container_at(path).value
	added := injected.ports_of(container)
}
