# The objects that others refer to, and how a reference finds them.
#
# A reference looks in its own directory or build first. It reaches further only if both ends name the same namespace.
# Where it finds several objects, it is at fault only if none of them will do.
package fleetvet.lib.across.targets

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.views

# A fact of the current object. It is stored as JSON text, which is small and keeps no part of the file alive.
packed(tag, detail) := {"kind": tag, "packed": json.marshal(object.union(detail, {
	"kind": views.resource.kind,
	"namespace": text_at(["metadata", "namespace"]),
	"name": text_at(["metadata", "name"]),
}))} if {
	not input.source.partial
}

# The table of shapes leaves the fields of a custom resource as they are written.
text_at(path) := value if {
	value := object.get(views.resource, path, "")
	is_string(value)
} else := ""

# The facts under one tag, each with its object, the directory that holds it, its scope and its build.
unpacked(tag) := [object.union(json.unmarshal(item.facts.packed), where) |
	some index, item in input.objects
	item.facts.kind == tag
	build := object.get(item, "build", item.scope)
	where := {"object": index, "directory": directory_of(item), "scope": item.scope, "build": build}
]

directory_of(item) := item.scope if {
	item.scope != ""
} else := item.stored_in if {
	is_string(item.stored_in)
} else := regex.replace(item.file, `[^/\\]*$`, "")

# What a rule adds to its facts to read `named`. A Secret gives the names of its keys, and never a value.
facts contains packed("Target", detail)

facts contains packed("Target", {"made": one, "keys": references.keys_made, "open": is_unsure}) if {
	some one in references.made
	is_unsure := regex.match(`^$|[${]`, concat("", references.keys_made))
}

facts contains summaries.patch if detail

facts contains {"kind": "Patch", "of": one.kind, "name": one.name} if {
	input.source.partial
	some one in references.made
}

detail := {
	"keys": keys,
	"open": is_open,
	"copied": is_copied,
	"discovered": is_discovered,
	"encrypted": "sops" in object.keys(input.object),
} if {
	views.kind in {"ConfigMap", "Secret"}
}

detail := {"ports": ports, "open": is_open} if {
	views.kind == "Service"
	ports := [object.filter(port, {"name", "port", "targetPort"}) | some port in views.resource.spec.ports]
}

detail := {} if {
	views.resource.kind in plain_kinds
	input.source.role == "object"
}

# The targets of which the rules need only the name.
plain_kinds := {
	"AppProject", "Bucket", "ClusterRole", "ClusterSecretStore", "ExternalArtifact", "Gateway", "GitRepository",
	"HelmChart", "HelmRelease", "HelmRepository", "ImageRepository", "Kustomization", "Middleware", "OCIRepository",
	"PersistentVolumeClaim", "Provider", "Role", "SecretStore", "ServiceAccount",
}

# The kinds that `named` finds, apart from workloads.
kinds := plain_kinds | {"ConfigMap", "Secret", "Service"}

# What a rule adds to its seeks, so that whoever seeks a Secret is given the object that makes it.
offers contains {"kind": one.kind, "name": one.name, "offered": true} if some one in references.made

# A key whose value is null is stored as an empty one, though the views leave it out.
keys := {key | some field in ["data", "stringData", "binaryData"]; some key, _ in input.object[field]; is_string(key)}

# The object may have more than its file shows.
default is_open := false

is_open if is_mistyped

is_open if views.resource.type == "kubernetes.io/service-account-token"

is_open if views.resource.spec.type == "ExternalName"

is_open if {
	views.kind in {"ConfigMap", "Secret"}
	count(keys) == 0
}

is_open if {
	some key in keys
	contains(key, "$")
}

is_open if {
	some key, _ in object.union(object.get(views.resource.metadata, "labels", {}), annotations)
	regex.match(`inject|generat|replicate-from|reflects`, key)
}

default is_copied := false

is_copied if {
	some key, _ in annotations
	regex.match(`reflect|replicat|kubed|sync`, key)
}

# Some program finds it by a label or by its type, and so no reference names it.
default is_discovered := false

is_discovered if {
	some key, _ in views.resource.metadata.labels
	regex.match(`grafana|dashboard|secret-type|rule`, key)
}

is_discovered if regex.match(`docker|service-account`, views.resource.type)

annotations := object.get(views.resource, ["metadata", "annotations"], {})

default is_rendered := false

is_rendered if input.source.applied.tool == "helm"

default is_mistyped := false

is_mistyped if views.problems.type

# What a rule adds to its facts to read `workloads`. "outer" holds the labels that are written around the Pod's.
workload_facts contains packed("Workload", {
	"labels": derived.labels,
	"outer": outer_labels,
	"ports": port_names,
	"replicas": object.get(views.resource.spec, "replicas", null),
	"group": split(views.resource.apiVersion, "/")[0],
	"open": is_mistyped,
	"meshed": is_meshed,
	"relabels": may_relabel,
}) if {
	derived.template
}

workload_facts contains summaries.patch if views.kind in {"DaemonSet", "Deployment", "Fleet", "StatefulSet"}

# Like a patch, a workload in a version that is not served shows that the object exists, and nothing more.
workload_facts contains {"kind": "Patch", "of": views.resource.kind, "name": views.resource.metadata.name} if {
	views.kind == "UnknownKind"
	regex.match(`^(apps|extensions)/`, views.resource.apiVersion)
}

outer_labels := object.union(labels, {"agones.dev/fleet": derived.name}) if {
	views.kind == "Fleet"
	labels := object.get(views.resource.spec.template, ["metadata", "labels"], {})
} else := object.get(views.resource.spec.template, ["metadata", "labels"], {}) if {
	views.kind == "GameServerSet"
} else := object.get(views.resource, ["metadata", "labels"], {})

# Agones adds its ports without their names.
port_names := {[port.value.name, object.get(port.value, "protocol", "TCP")] | some port in views.nodes.ContainerPort}

# A Pod with an account of its own may change its labels, as a StatefulSet's often does to mark its leader.
default may_relabel := true

may_relabel := false if {
	views.kind in {"DaemonSet", "Deployment"}
	not derived.template.value.spec.serviceAccountName
}

# A webhook may add a container with ports of its own.
default is_meshed := false

is_meshed if {
	some field in ["labels", "annotations"]
	some key, _ in derived.template.value.metadata[field]
	regex.match(`inject|dapr\.io|sidecar`, key)
}

workload_kinds := {
	"CloneSet", "CronJob", "DaemonSet", "Deployment", "Fleet", "GameServer", "GameServerSet",
	"Job", "Pod", "ReplicaSet", "ReplicationController", "Rollout", "StatefulSet",
}

# The rest is evaluated across objects.

workloads := unpacked("Workload")

in_run := array.concat([as_made(target) | some target in unpacked("Target")], workloads)

as_made(target) := object.union(target, {"kind": target.made.kind, "name": target.made.name, "maker": maker}) if {
	target.made
	maker := object.filter(target, {"kind", "name"})
} else := target

# With more candidates than this, a reference is not compared, so that the time stays linear.
limit := 64

# The objects that a name may mean. Undefined if there are too many.
named(referrer, kind, namespace, name) := near if {
	local := object.get(by_name, [["in", referrer.directory, kind, name]], [])
	count(local) <= limit
	near := [target | some target in local; may_share(namespace, target.namespace)]
	count(near) > 0
} else := far if {
	far := object.get(by_name, [["of", namespace, kind, name]], [])
	count(far) <= limit
}

# An object without a namespace may be given any when it is applied.
may_share(namespace, other) if namespace in {other, ""}

may_share(_, "")

is_certain(target) if {
	not target.open
	not [target.kind, target.name] in neighbours.patches
}

# Where an object is listed: in its directory, and with the others of its namespace.
places(target) := array.concat([["in", target.directory]], [["of", target.namespace] | target.namespace != ""])

by_name := {key: found |
	some key in {pair[0] | some pair in name_pairs}
	found := [pair[1] | some pair in name_pairs; pair[0] == key]
}

name_pairs := [[array.concat(place, [target.kind, target.name]), target] |
	some target in in_run
	some place in places(target)
]

# The objects of one kind in the referrer's directory or build. Undefined if there are too many.
beside(referrer, kind) := found if {
	found := object.get(by_kind, [[referrer.directory, kind]], [])
	count(found) <= limit
}

by_kind := {key: found |
	some key in {pair[0] | some pair in kind_pairs}
	found := [pair[1] | some pair in kind_pairs; pair[0] == key]
}

kind_pairs := [[[target.directory, target.kind], target] | some target in in_run]

via(target, path, note) := {"via": [{"object": target.object, "path": path, "note": note}]}
