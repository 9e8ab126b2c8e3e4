# The table of references: which field names which object, and what can make that object. A new reference is a row.
#
# A row is FIELD: [the target's kind, what happens without the target]. "*" in a field stands for each item of a list.
# A kind, a namespace or optional: true that is written beside the name is obeyed.
package fleetvet.lib.across.references

import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# The references in a Pod, by the type that the table of shapes gives to the part which holds the name.
in_pods := {
	"ConfigMapEnvSource": {"name": ["ConfigMap", "the Pod never starts"]},
	"ConfigMapKeySelector": {"name": ["ConfigMap", "the Pod never starts"]},
	"ConfigMapProjection": {"name": ["ConfigMap", "the Pod never starts"]},
	"ConfigMapVolumeSource": {"name": ["ConfigMap", "the Pod never starts"]},
	"LocalObjectReference": {"name": ["Secret", "the Pod gets no credentials from it"]},
	"PersistentVolumeClaimVolumeSource": {"claimName": ["PersistentVolumeClaim", "the Pod is never scheduled"]},
	"PodSpec": {"serviceAccountName": ["ServiceAccount", "the Pod is refused"]},
	"SecretEnvSource": {"name": ["Secret", "the Pod never starts"]},
	"SecretKeySelector": {"name": ["Secret", "the Pod never starts"]},
	"SecretProjection": {"name": ["Secret", "the Pod never starts"]},
	"SecretVolumeSource": {"secretName": ["Secret", "the Pod never starts"]},
}

# The references in other objects, by kind.
in_objects := {
	"Alert": {"spec.providerRef.name": ["Provider", "no alert is sent"]},
	"Application": {"spec.project": ["AppProject", "it is never synced"]},
	"Bucket": of_source,
	"ClusterRoleBinding": of_binding,
	"ExternalSecret": {"spec.secretStoreRef.name": ["SecretStore", "its Secret is never made"]},
	"FleetAutoscaler": {"spec.fleetName": ["Fleet", "nothing is scaled"]},
	"GRPCRoute": of_route,
	"GameServerAllocationPolicy": {"spec.connectionInfo.secretName": ["Secret", "each allocation from there fails"]},
	"Gateway": {"spec.listeners.*.tls.certificateRefs.*.name": ["Secret", "the listener has no certificate"]},
	"GitRepository": of_source,
	"HTTPRoute": of_route,
	"HelmChart": {"spec.sourceRef.name": ["HelmRepository", "the chart is never fetched"]},
	"HelmRelease": {
		"spec.chart.spec.sourceRef.name": ["HelmRepository", "it is never installed"],
		"spec.chartRef.name": ["OCIRepository", "it is never installed"],
		"spec.dependsOn.*.name": ["HelmRelease", "it is never installed"],
		"spec.kubeConfig.secretRef.name": ["Secret", "it is never installed"],
		"spec.valuesFrom.*.name": ["ConfigMap", "it is never installed"],
	},
	"HelmRepository": of_source,
	"HorizontalPodAutoscaler": of_scaler,
	"ImagePolicy": {"spec.imageRepositoryRef.name": ["ImageRepository", "no image is picked"]},
	"ImageRepository": of_source,
	"ImageUpdateAutomation": {"spec.sourceRef.name": ["GitRepository", "no image is updated"]},
	"Ingress": {
		"spec.defaultBackend.service.name": ["Service", "no request reaches it"],
		"spec.rules.*.http.paths.*.backend.service.name": ["Service", "no request reaches it"],
		"spec.tls.*.secretName": ["Secret", "the host has no certificate"],
	},
	"IngressRoute": {
		"spec.routes.*.middlewares.*.name": ["Middleware", "the route is not served"],
		"spec.routes.*.services.*.name": ["Service", "no request reaches it"],
		"spec.tls.secretName": ["Secret", "the host has no certificate"],
	},
	"Kustomization": {
		"spec.decryption.secretRef.name": ["Secret", "it is never applied"],
		"spec.dependsOn.*.name": ["Kustomization", "it is never applied"],
		"spec.kubeConfig.secretRef.name": ["Secret", "it is never applied"],
		"spec.postBuild.substituteFrom.*.name": ["ConfigMap", "it is never applied"],
		"spec.sourceRef.name": ["GitRepository", "it is never applied"],
	},
	"OCIRepository": of_source,
	"Provider": {"spec.secretRef.name": ["Secret", "no alert is sent"]},
	"Receiver": {"spec.secretRef.name": ["Secret", "no event is received"]},
	"RoleBinding": of_binding,
	"ScaledObject": of_scaler,
	"ServiceAccount": {"imagePullSecrets.*.name": ["Secret", "its Pods get no credentials from it"]},
	"TCPRoute": of_route,
	"TLSRoute": of_route,
	"UDPRoute": of_route,
}

of_binding := {
	"roleRef.name": ["Role", "it grants nothing"],
	"subjects.*.name": ["ServiceAccount", "the account gets no rights"],
}

of_route := {
	"spec.parentRefs.*.name": ["Gateway", "no request reaches the route"],
	"spec.rules.*.backendRefs.*.name": ["Service", "no request reaches it"],
}

of_scaler := {"spec.scaleTargetRef.name": ["Deployment", "nothing is scaled"]}

of_source := {
	"spec.certSecretRef.name": ["Secret", "nothing is fetched"],
	"spec.secretRef.name": ["Secret", "nothing is fetched"],
}

# The kinds of which a controller makes a target: [the target's kind, the fields that may name it]. The first that is
# set counts.
makers := {
	"Bundle": ["ConfigMap", ["metadata.name"]],
	"Certificate": ["Secret", ["spec.secretName"]],
	"ExternalSecret": ["Secret", ["spec.target.name", "metadata.name"]],
	"OnePasswordItem": ["Secret", ["metadata.name"]],
	"SealedSecret": ["Secret", ["metadata.name"]],
	"SecretProviderClass": ["Secret", ["spec.secretObjects.*.secretName"]],
	"SopsSecret": ["Secret", ["spec.secretTemplates.*.name"]],
	"VaultStaticSecret": ["Secret", ["spec.destination.name"]],
}

# Where a maker shows the keys of what it makes: "keys" has the maps and the texts that name them, unless a field of
# "more" is set.
made_keys := {
	"ExternalSecret": {
		"keys": ["spec.data.*.secretKey", "spec.target.template.data"],
		"more": ["spec.dataFrom", "spec.target.template.templateFrom", "spec.target.creationPolicy"],
	},
	"SealedSecret": {"keys": ["spec.encryptedData", "spec.template.data"], "more": []},
}

# No controller makes these in the ordinary course, so a repository that deploys some of a kind deploys all that it
# needs. A GitRepository is not among them, since whatever installs Flux makes the first.
written_only := {"AppProject", "HelmRelease", "HelmRepository", "Kustomization", "OCIRepository"}

# These make objects of any kind from templates.
any_makers := {"ResourceSet"}

# The custom resources, beside those above, whose controllers make no object that the input does not show.
inert := {"CiliumNetworkPolicy", "DNSEndpoint", "PodMonitor", "PrometheusRule", "ServiceMonitor"}

# Kubernetes, Argo CD and Flux's bootstrap make these themselves.
provided := {
	["AppProject", "default"],
	["ConfigMap", "kube-root-ca.crt"],
	["GitRepository", "flux-system"],
	["Kustomization", "flux-system"],
	["OCIRepository", "flux-system"],
	["Secret", "flux-system"],
	["ServiceAccount", "default"],
}

# A project lies in Argo CD's namespace, wherever its Application is.
in_no_namespace := {"AppProject", "ClusterRole", "ClusterSecretStore"}

# The references of the current object, each as {kind, namespace, name, path, optional, otherwise}. The path is that of
# the name, and the namespace is "" if it may be any. "otherwise" says what happens without the target.
written contains one if some one in of_pod

written contains one if some one in of_object

# Those that the object cannot do without, and whose targets someone has to make.
needed contains one if {
	some one in written
	not one.optional
	not [one.kind, one.name] in provided
}

of_pod contains reference(node, field, row) if {
	derived.template
	some type, rows in in_pods
	some node in views.nodes[type]
	some field, row in rows
	node.value[field]
}

of_object contains reference(holder, paths.last(steps), row) if {
	some field, row in in_objects[views.resource.kind]
	steps := split(field, ".")
	some holder in below(paths.parent(steps))

	# AWS' controller takes the backend of an Ingress from an annotation then.
	not holder.value.port.name == "use-annotation"
}

reference(holder, field, [usual, otherwise]) := {
	"kind": kind,
	"namespace": namespace_of(kind, holder.value),
	"name": name,
	"path": paths.below(holder, [field]),
	"optional": object.get(holder.value, "optional", false) == true,
	"otherwise": otherwise,
} if {
	name := holder.value[field]
	is_text(name)
	kind := object.get(holder.value, "kind", usual)
	is_text(kind)

	# A user, a group and another project's Service are no objects of the kinds that are meant here.
	not kind in {"Group", "User"}
	object.get(holder.value, "group", "") in {"", "gateway.networking.k8s.io"}
}

namespace_of(kind, holder) := "" if {
	kind in in_no_namespace
} else := holder.namespace if {
	is_text(holder.namespace)
} else := views.resource.metadata.namespace if {
	is_text(views.resource.metadata.namespace)
} else := ""

# {kind, name, path} of each object that a controller makes of the current one.
made contains {"kind": kind, "name": name.value, "path": name.path} if {
	maker := makers[views.resource.kind]
	[kind, fields] := maker
	some name in [names | some field in fields; names := texts_at(field); names != []][0]
}

# cert-manager makes the certificates of an Ingress or a Gateway that asks for them.
made contains object.filter(one, {"kind", "name", "path"}) if {
	views.resource.kind in {"Gateway", "Ingress"}
	some key, _ in views.resource.metadata.annotations
	regex.match(`^cert-manager\.io/|/tls-acme$`, key)
	some one in of_object
	one.kind == "Secret"
}

# The keys that those objects may have. Empty if that is not known.
keys_made contains key if {
	row := made_keys[views.resource.kind]
	every field in row.more {
		object.get(views.resource, split(field, "."), "Owner") == "Owner"
	}
	some field in row.keys
	some found in below(split(field, "."))
	some key in names_in(found.value)
}

names_in(value) := object.keys(value) if is_object(value)

names_in(value) := {value} if is_string(value)

texts_at(field) := [found | some found in below(split(field, ".")); is_text(found.value)]

# {path, value} of what the object has at these steps, of which at most two are "*".
below(steps) := [last |
	stretches := [regex.find_n(`[^.]+`, stretch, -1) | some stretch in split(concat(".", steps), "*")]
	first := descend({"path": [], "value": views.resource}, stretches[0])
	some second in each(first, stretches, 1)
	some last in each(second, stretches, 2)
]

each(node, stretches, depth) := [node] if {
	depth >= count(stretches)
} else := [descend({"path": paths.below(node, [index]), "value": item}, stretches[depth]) |
	is_array(node.value)
	some index, item in node.value
]

descend(node, steps) := node if {
	steps == []
} else := {"path": paths.below(node, steps), "value": object.get(node.value, steps, null)} if {
	is_object(node.value)
}

is_text(value) if {
	is_string(value)
	value != ""
}
